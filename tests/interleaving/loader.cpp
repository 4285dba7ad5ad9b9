#include "interleaving/harness.hpp"

#include <millrace/parse/detail/shared_files.hpp>
#include <millrace/runtime/this_task.hpp>

// The registry only hands a monitor on, and the real one would bring in all of reading.
millrace::parse_monitor::parse_monitor() = default;
millrace::parse_status millrace::parse_monitor::status() const { return {}; }

namespace {

/// Stands for a file: a load gives the number that it held when the load began.
struct explored_file {
    static mr::task<std::shared_ptr<const void>> load(explored_file& file) {
        const int seen = file.content;
        co_await mr::yield();
        ++file.alive;
        co_return std::shared_ptr<const int>{new int{seen}, [&file](const int* value) {
                                                 --file.alive;
                                                 delete value;
                                             }};
    }

    mr::detail::load_function reader() {
        return [this](const auto& /*path*/, const auto& /*options*/, const auto& /*monitor*/, auto& /*seen*/) {
            return load(*this);
        };
    }

    int content = 1;
    int alive = 0;
};

mr::loader_options one_load_at_a_time() {
    mr::loader_options options;
    options.max_concurrent_loads = 1;
    return options;
}

int loaded_number(const mr::detail::file_claim& claim) { return *static_cast<const int*>(claim.get().get()); }

} // namespace

TEST_CASE("a reload at any point of a load ends with the newest content, and strands no other file") {
    explore(
        1,
        [] {
            explored_file file;
            {
                explored_executor executor{2};
                mr::detail::shared_files files{executor, one_load_at_a_time(), file.reader()};
                const mr::detail::file_claim first = files.acquire(files.add("first"));
                file.content = 2;
                files.reload(files.add("first"));
                const mr::detail::file_claim second = files.acquire(files.add("second"));
                finish(executor.spawn(files.wait_all()));
                REQUIRE((loaded_number(first) == 2 && loaded_number(second) == 2));
            }
            REQUIRE(file.alive == 0);
        },
        300);
}

TEST_CASE("a lease that follows a release at any point of a load gets a version") {
    explore(
        1,
        [] {
            explored_file file;
            {
                explored_executor executor{2};
                mr::detail::shared_files files{executor, one_load_at_a_time(), file.reader()};
                const mr::file_id id = files.add("first");
                (void)files.acquire(id);
                file.content = 2;
                const mr::detail::file_claim again = files.acquire(id);
                finish(executor.spawn(again.until_ready()));
                REQUIRE(loaded_number(again) == 2);
            }
            REQUIRE(file.alive == 0);
        },
        300);
}

TEST_CASE("a loader that goes at any point of a load leaves its lease with a version or cancelled") {
    explore(
        1,
        [] {
            explored_file file;
            mr::detail::file_claim claim;
            {
                explored_executor executor{2};
                mr::detail::shared_files files{executor, one_load_at_a_time(), file.reader()};
                claim = files.acquire(files.add("first"));
            }
            REQUIRE(claim.ready());
            if (file.alive == 0) REQUIRE_THROWS_AS(claim.get(), mr::cancelled);
            if (file.alive != 0) REQUIRE(loaded_number(claim) == 1);
            claim = {};
            REQUIRE(file.alive == 0);
        },
        300);
}
