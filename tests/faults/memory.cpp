#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/support.hpp"

#include <millrace/runtime/detail/ordered_window.hpp>

#include <boost/version.hpp>

namespace {

/// Fails each allocation of `attempt` in turn. It must give true, or throw bad_alloc.
/// With `leak_free`, which needs a repeatable order, a second sweep must leave nothing more behind.
void fail_each_allocation(bool leak_free, const std::function<bool()>& attempt,
                          test::allocations::failing how = test::allocations::once) {
    const auto sweep = [&] {
        std::size_t refusals = 0;
        for (std::size_t at = 0, made = 1; at < made + 1; ++at) {
            bool right = true;
            {
                const test::allocations counted{at, how};
                try {
                    right = attempt();
                } catch (const std::bad_alloc&) {
                    ++refusals;
                }
                made = counted.count();
            }
            if (!right) FAIL("a wrong answer when allocation " << at << " failed");
        }
        return refusals;
    };
    REQUIRE(attempt()); // Fills what is set up once.
    const std::size_t descriptors = test::open_descriptors();
    CHECK(sweep() >= 3);
    CHECK(test::open_descriptors() == descriptors);
    if (!leak_free) return;
    const std::ptrdiff_t before = test::allocations::live();
    sweep();
    const std::ptrdiff_t after = test::allocations::live();
    // A newer Asio leaks its service registry if its own constructor runs out of memory.
    CHECK(after <= before + (BOOST_VERSION >= 108900 ? 1 : 0));
}

mr::task<int> number(int value) { co_return value; }

mr::task<int> use_the_job_system() {
    std::vector<int> evens;
    const auto fill = mr::spawn(mr::parallel_append(evens, 100,
                                                    [](std::size_t index, int& value) {
                                                        value = static_cast<int>(index);
                                                        return index % 2 == 0;
                                                    }),
                                mr::writes(evens));
    // The job must end before `evens` does, even if there is no memory to await it.
    for (bool waiting = true; waiting; waiting = !fill.done()) co_await mr::yield();
    fill.get();
    const auto [first, second] = co_await mr::when_all(number(1), mr::with_timeout(60s, number(2)));
    const int third = co_await mr::run_blocking([] { return 3; });
    co_return first + second + third + static_cast<int>(evens.size());
}

mr::task<std::size_t> allocations_of_reads(std::filesystem::path path) {
    const mr::file input = co_await mr::file::open(path);
    const mr::tcp_listener listener;
    const mr::tcp_stream client = co_await mr::tcp_stream::connect("127.0.0.1", listener.port());
    const mr::tcp_stream server = co_await listener.accept();
    const std::string sent(200, 'x');
    co_await client.write_all(sent);

    std::array<std::byte, 1> into{};
    std::optional<test::allocations> counted;
    for (std::size_t turn = 0; turn < sent.size(); ++turn) {
        if (turn == 100) counted.emplace();
        co_await input.read_at(turn, into);
        co_await server.read_some(into);
    }
    co_return counted->count();
}

using number_window = mr::detail::ordered_window<int>;

/// Each lane but the last only launches the next.
mr::task<void> relay_seven(number_window& window, int lanes) {
    if (lanes != 1) {
        window.launch(mr::detail::current_scheduler(), relay_seven(window, lanes - 1));
        co_return;
    }
    const auto lock = window.lock();
    window.fill(window.claim(0), 7);
}

mr::task<int> take_relayed() {
    const auto window = std::make_shared<number_window>();
    mr::task<std::optional<int>> first = window->next();
    window->launch(mr::detail::current_scheduler(), relay_seven(*window, 4));
    const mr::result<std::optional<int>> taken = co_await mr::as_result(std::move(first));
    co_await window->close();
    co_return *taken.value();
}

} // namespace

TEST_CASE("a lane that cannot be launched gives a waiting consumer bad_alloc, and not a cancel") {
    fail_each_allocation(true,
                         [] { return mr::executor{{.threads = mr::caller_driven}}.block_on(take_relayed()) == 7; });
}

TEST_CASE("a read whose allocations fail one at a time gives the table or bad_alloc, and leaks nothing") {
    const std::size_t threads = GENERATE(std::size_t{mr::caller_driven}, std::size_t{2});
    const auto backend = GENERATE(mr::backend::automatic, mr::backend::asio);
    CAPTURE(threads, backend);
    const test::temporary_file input{"title\n\nn,s,t\n" + test::repeat("1,\"caf\xE9\nb\",2024-01-02\n", 12) + "2,c\n"};
    mr::table_options options;
    options.encoding = "cp1252";
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = 64;
    fail_each_allocation(threads == mr::caller_driven, [&] {
        mr::context context{{.threads = threads, .backend = backend}};
        const mr::table table = context.block_on(mr::read_table(input.path, options));
        return table.row_count() == 12 && table.schema().size() == 3;
    });
}

TEST_CASE("a fold that runs out of memory for good has stopped its lanes by the time that it throws") {
    const std::size_t threads = GENERATE(std::size_t{mr::caller_driven}, std::size_t{2});
    CAPTURE(threads);
    const test::temporary_file first{"n\n" + test::repeat("1\n", 20)};
    const test::temporary_file second{"m,n\n1,2\n"};
    const mr::source both = mr::source::files({first.path, second.path});
    mr::table_options options;
    options.chunk_bytes = 16;
    mr::context context{{.threads = threads}};
    std::atomic<bool> has_returned{false};
    std::atomic<bool> ran_late{false};
    const auto count = [&](std::size_t& rows, const mr::batch& part) {
        rows += part.row_count();
        if (has_returned) ran_late = true;
    };
    const auto add = [](std::size_t& total, std::size_t rows) { total += rows; };
    const auto attempt = [&] {
        if (threads == mr::caller_driven) test::settle(context);
        has_returned = false;
        const std::shared_ptr<void> on_return{nullptr, [&](void*) { has_returned = true; }};
        return context.block_on(mr::fold<mr::batch>(both, std::size_t{0}, count, add, options)) == 21;
    };
    fail_each_allocation(false, attempt, test::allocations::from_then_on);
    CHECK_FALSE(ran_late);
}

TEST_CASE("jobs, timers and blocking calls whose allocations fail one at a time give their result or bad_alloc") {
    const std::size_t threads = GENERATE(std::size_t{mr::caller_driven}, std::size_t{2});
    const auto backend = GENERATE(mr::backend::automatic, mr::backend::asio);
    CAPTURE(threads, backend);
    fail_each_allocation(threads == mr::caller_driven, [&] {
        return mr::context{{.threads = threads, .backend = backend}}.block_on(use_the_job_system()) == 56;
    });
}

TEST_CASE("read_at and read_some allocate nothing") {
    ON_EACH_BACKEND();
    const test::temporary_file input{std::string(200, 'x')};
    CHECK(context->block_on(allocations_of_reads(input.path)) == 0);
}
