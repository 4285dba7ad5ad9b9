#include "interleaving/harness.hpp"

#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/when_all.hpp>
#include <millrace/runtime/when_any.hpp>

namespace {

/// Ends only by being cancelled, so a lost stop is a deadlock.
mr::task<void> wait_for_stop(int& waiting) {
    mr::channel<int> silent{1};
    ++waiting;
    static_cast<void>(co_await mr::as_result(silent.receive()));
    --waiting;
}

mr::task<void> wait_in_a_group(int& waiting) {
    mr::task_group group;
    group.spawn(mr::when_all(wait_for_stop(waiting), wait_for_stop(waiting)));
    co_await group.join();
}

mr::task<void> wait_in_nested_scopes(int& waiting) {
    co_await mr::when_all(mr::when_any(wait_for_stop(waiting), wait_for_stop(waiting)), wait_in_a_group(waiting));
}

mr::task<void> take_from_either(mr::channel<int>& left, mr::channel<int>& right, int& delivered) {
    co_await mr::when_any(left.receive(), mr::when_any(right.receive()));
    ++delivered;
}

mr::task<void> set_flag(bool& flag) {
    flag = true;
    co_return;
}

} // namespace

TEST_CASE("a stop reaches every wait of nested joins and groups, whenever it comes") {
    const bool by_shutdown = GENERATE(false, true);
    explore(
        0,
        [&] {
            int waiting = 0;
            explored_executor pool{2};
            const auto job = pool.spawn(wait_in_nested_scopes(waiting));
            wait_until([&] { return waiting != 0; });
            by_shutdown ? pool.shutdown() : job.cancel();
            wait_until([&] { return job.done(); });
            CHECK(waiting == 0);
        },
        300);
}

TEST_CASE("a race of receives takes what it delivers and no more, with sends and a cancel at any point") {
    explore(
        0,
        [] {
            mr::channel<int> left{1};
            mr::channel<int> right{1};
            int delivered = 0;
            explored_executor pool{2};
            const auto job = pool.spawn(take_from_either(left, right, delivered));
            test::explore::give_way();
            test::explore::thread sender{[&] { CHECK(left.try_send(1)); }};
            CHECK(right.try_send(2));
            job.cancel();
            sender.join();
            wait_until([&] { return job.done(); });
            CHECK(delivered + left.try_receive().has_value() + right.try_receive().has_value() == 2);
        },
        800);
}

TEST_CASE("a callback and a dependent each run once, whenever their job is cancelled") {
    explore(
        1,
        [] {
            bool ran = false;
            bool dependent_ran = false;
            int calls = 0;
            {
                explored_executor pool{1};
                const auto job = pool.spawn(set_flag(ran));
                test::explore::thread canceller{[&] { job.cancel(); }};
                const auto dependent = pool.spawn(set_flag(dependent_ran), mr::after(job));
                job.on_done([&](const mr::result<void>& outcome) { calls += outcome.has_value() == ran ? 1 : 100; });
                canceller.join();
                wait_until([&] { return dependent.done(); });
            }
            CHECK((calls == 1 && dependent_ran == ran));
        },
        300);
}
