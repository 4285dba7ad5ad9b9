#include "faults/line_counter.hpp"
#include "runtime/waits.hpp"
#include "support/allocations.hpp"

using test::line_counter;

TEST_CASE("a loader that runs out of memory at any point loads again once there is some") {
    const test::temporary_file first{"1\n2\n"};
    const test::temporary_file second{"3\n"};
    const auto how = GENERATE(test::allocations::once, test::allocations::from_then_on);
    mr::context context{{.threads = 1}};
    mr::loader_options options;
    options.max_concurrent_loads = 1; // So that one runner that is lost would stop all loads.
    for (std::size_t at = 0, made = 1; at <= made; ++at) {
        CAPTURE(how, at);
        mr::loader<line_counter> files{context, options};
        const std::array ids{files.add(first.path), files.add(second.path)};
        std::array<mr::lease<line_counter>, 2> leases;
        bool has_settled = false;
        {
            const test::allocations counted{at, how};
            for (std::size_t index = 0; index < ids.size(); ++index) {
                try {
                    leases[index] = files.acquire(ids[index]);
                } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): it is acquired again below
                }
            }
            has_settled = test::eventually([&] {
                return std::ranges::none_of(ids, [&](mr::file_id file) {
                    const mr::load_state state = files.status(file).state;
                    return state == mr::load_state::queued || state == mr::load_state::loading;
                });
            });
            made = counted.count();
        }
        REQUIRE(has_settled);
        // A runner on its way out may still meet the shortage, and fail what is queued.
        context.block_on(mr::yield());
        for (std::size_t index = 0; index < ids.size(); ++index) {
            leases[index] = files.acquire(ids[index]);
            files.reload(ids[index]);
        }
        context.block_on(files.wait_all());
        REQUIRE(leases[0].get()->count == 2);
        REQUIRE(leases[1].get()->count == 1);
    }
}

TEST_CASE("releasing leases and destroying a loader need no memory") {
    const test::temporary_file text{"1\n"};
    mr::context context{{.threads = mr::caller_driven}};
    std::optional<mr::loader<line_counter>> files{std::in_place, context};
    auto loaded = files->acquire(files->add(text.path));
    context.block_on(files->wait_all());
    const auto queued = files->acquire(files->add("other"));
    {
        const test::allocations none{0, test::allocations::from_then_on};
        loaded.release();
        files.reset();
    }
    CHECK_THROWS_AS(queued.get(), mr::cancelled);
}
