#include "runtime/waits.hpp"
#include "support/support.hpp"

#include <fstream>

namespace {

/// What all the parsers of one loader have done.
struct parser_census {
    std::atomic<int> made{0}, destroyed{0}, destroyed_here{0};
    std::atomic<bool> holds_back{false};
    std::thread::id here = std::this_thread::get_id();
};

struct summing_parser {
    explicit summing_parser(parser_census& counted) : census{counted} { ++census.made; }
    summing_parser(const summing_parser&) = delete;
    ~summing_parser() {
        census.destroyed_here += std::this_thread::get_id() == census.here ? 1 : 0;
        ++census.destroyed;
    }

    void parse_lines(const mr::line_block& lines) {
        test::eventually([this] { return !census.holds_back; });
        for (const mr::slice line : lines) sum += mr::parse_as<long>(line).value();
    }

    parser_census& census;
    long sum = 0;
};

struct loading {
    explicit loading(std::size_t threads, std::size_t cap = 0)
        : context{{.threads = threads}}, files{context, capped(cap), [this] { return summing_parser{census}; }} {}

    static mr::loader_options capped(std::size_t cap) {
        mr::loader_options options;
        options.max_concurrent_loads = cap;
        options.chunk_bytes = 100;
        return options;
    }
    mr::file_id add(std::string_view text) { return files.add(on_disk.emplace_back(text).path); }
    void reload(mr::file_id file, std::string_view text) {
        std::ofstream{on_disk.front().path} << text;
        files.reload(file);
        context.block_on(files.wait_all());
    }

    parser_census census;
    std::deque<test::temporary_file> on_disk;
    mr::context context;
    mr::loader<summing_parser> files;
};

} // namespace

TEST_CASE("the first lease loads a file once, and the last release destroys it on a worker") {
    loading world{2};
    const mr::file_id file = world.add("1\n2\n");
    CHECK(world.files.add(world.on_disk[0].path) == file);
    CHECK(world.files.status(file).state == mr::load_state::unloaded);
    auto first = world.files.acquire(file);
    auto second = world.files.acquire(file);
    CHECK(test::eventually([&] { return second.ready(); }));
    CHECK(first.get()->sum == 3);
    CHECK(first.get() == second.get());
    const mr::file_status status = world.files.status(file);
    CHECK((status.state == mr::load_state::loaded && status.owners == 2 && status.parsing.progress.bytes_done == 4));

    first.release();
    CHECK(world.census.destroyed == 0);
    CHECK_THROWS_AS(first.get(), mr::usage_error);
    second.release();
    CHECK(test::eventually([&] { return world.census.destroyed == 1; }));
    CHECK((world.census.made == 1 && world.census.destroyed_here == 0));
}

TEST_CASE("a release before the load reads nothing, and one during it cancels") {
    loading world{mr::caller_driven};
    const mr::file_id file = world.add(test::repeat("1\n", 10'000));
    world.files.acquire(file).release();
    CHECK(world.files.queue_length() == 0);
    world.context.block_on(world.files.wait_all());
    test::settle(world.context);
    CHECK(world.census.made == 0);

    auto lease = world.files.acquire(file);
    while (world.files.status(file).parsing.progress.bytes_done == 0) world.context.run_for(0ns);
    CHECK(lease.get() == nullptr);
    lease.release();
    SECTION("for good") {
        world.context.block_on(world.files.wait_all());
        CHECK(world.files.status(file).parsing.state == mr::parse_state::cancelled);
        CHECK(world.files.status(file).version == 0);
    }
    SECTION("and a new lease loads it afresh") {
        CHECK(world.context.block_on(world.files.acquire(file))->sum == 10'000);
    }
}

TEST_CASE("the cap holds loads in the queue until a flush") {
    loading world{4, 1};
    world.census.holds_back = true;
    const std::array leases{world.files.acquire(world.add("1")), world.files.acquire(world.add("2")),
                            world.files.acquire(world.add("3"))};
    CHECK(test::eventually([&] { return world.census.made == 1; }));
    CHECK(world.files.queue_length() == 2);
    world.files.flush();
    CHECK(test::eventually([&] { return world.census.made == 3; }));
    world.census.holds_back = false;
    world.context.block_on(world.files.wait_all());
    CHECK(leases[2].get()->sum == 3);
}

TEST_CASE("a reload publishes a new version, and a failed one keeps the old") {
    loading world{2};
    const mr::file_id file = world.add("1");
    const auto lease = world.files.acquire(file);
    const auto held = world.context.block_on(lease);
    world.reload(file, "2");
    CHECK((held->sum == 1 && lease.get()->sum == 2));
    world.reload(file, "not a number");
    CHECK(lease.get()->sum == 2);
    const mr::file_status status = world.files.status(file);
    CHECK((status.error && status.version == 2 && status.state == mr::load_state::loaded));
}

TEST_CASE("one bad file does not affect the others") {
    loading world{2, 1};
    const mr::file_id missing = world.files.add("no such file");
    const std::array leases{world.files.acquire(missing), world.files.acquire(world.add("\xFF")),
                            world.files.acquire(world.add("7"))};
    CHECK_THROWS_AS(world.context.block_on(leases[0]), mr::io_error);
    CHECK_THROWS_AS(world.context.block_on(leases[1]), mr::parse_error);
    CHECK(world.context.block_on(leases[2])->sum == 7);
    CHECK(world.files.status(missing).state == mr::load_state::failed);
}

TEST_CASE("a lease that outlives its loader and context ends cancelled") {
    const test::temporary_file file{"1"};
    parser_census census;
    mr::lease<summing_parser> lease;
    {
        mr::context driven{{.threads = mr::caller_driven}};
        mr::loader<summing_parser> files{driven, {}, [&] { return summing_parser{census}; }};
        lease = files.acquire(files.add(file.path));
    }
    CHECK_THROWS_AS(lease.get(), mr::cancelled);
}

TEST_CASE("many threads acquire, reload and release, and each parser is destroyed once") {
    loading world{3, 2};
    const std::array ids{world.add(test::repeat("1\n", 200)), world.add("200"), world.add("150\n50")};
    std::atomic<int> right{0};
    std::vector<std::jthread> owners;
    owners.reserve(4);
    for (unsigned seed = 0; seed < 4; ++seed) {
        owners.emplace_back([&, random = test::random{seed}]() mutable {
            for (int turn = 0; turn < 200; ++turn) {
                const mr::file_id file = ids[random.below(ids.size())];
                const auto lease = world.files.acquire(file);
                if (random.one_in(4)) world.files.reload(file);
                right += random.one_in(2) || world.context.block_on(lease)->sum == 200 ? 1 : 0;
            }
        });
    }
    owners.clear();
    CHECK(right == 800);
    world.context.block_on(world.files.wait_all());
    CHECK(test::eventually([&] { return world.census.destroyed == world.census.made; }));
}

TEST_CASE("a load whose runner never starts fails, and is not waited for") {
    loading world{mr::caller_driven};
    const auto lease = world.files.acquire(world.add("1"));
    world.context.shutdown();
    CHECK(world.files.queue_length() == 0);
    CHECK_THROWS_AS(lease.get(), mr::cancelled);
}
