#include "interleaving/harness.hpp"

#include <millrace/runtime/async_condition.hpp>
#include <millrace/runtime/async_event.hpp>
#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/async_shared_mutex.hpp>
#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/task_local.hpp>
#include <millrace/runtime/ticker.hpp>

namespace {

/// A writer weighs more than all readers together.
mr::task<void> hold_lock(mr::async_shared_mutex& mutex, bool writes, int& weight) {
    auto taking = writes ? mutex.lock() : mutex.lock_shared();
    const auto held = co_await taking;
    CHECK(weight < (writes ? 1 : 100));
    weight += writes ? 100 : 1;
    test::explore::step();
    weight -= writes ? 100 : 1;
}

mr::task<void> pass_event_and_permit(mr::async_event& ready, mr::async_semaphore& permits) {
    co_await ready.wait();
    const auto held = co_await permits.permit();
}

mr::task<void> take_one_when_notified(mr::async_mutex& mutex, mr::async_condition& changed, int& stock) {
    auto held = co_await mutex.lock();
    const auto is_stocked = [&] { return stock != 0; };
    co_await changed.wait(held, is_stocked);
    --stock;
}

mr::task<void> stock_one(mr::async_mutex& mutex, mr::async_condition& changed, int& stock) {
    const auto held = co_await mutex.lock();
    ++stock;
    changed.notify_one();
}

const mr::task_local<int> explored_local;

mr::task<void> wait_then_tick(mr::async_event& never, std::stop_token token, int& running) {
    ++running;
    static_cast<void>(co_await mr::as_result(mr::until(std::move(token), never.wait())));
    mr::ticker ticks{std::chrono::seconds{1}};
    co_await mr::shield(ticks.next());
    running -= *explored_local.get();
}

} // namespace

TEST_CASE("a shared lock keeps its writer apart and wakes everyone, whenever the writer is cancelled") {
    const bool cancels = GENERATE(false, true);
    explore(
        1,
        [&] {
            mr::async_shared_mutex mutex;
            int weight = 0;
            explored_executor pool{2};
            const std::array jobs{pool.spawn(hold_lock(mutex, false, weight)),
                                  pool.spawn(hold_lock(mutex, true, weight)),
                                  pool.spawn(hold_lock(mutex, false, weight))};
            test::explore::give_way();
            if (cancels) jobs[1].cancel();
            for (const auto& job : jobs) wait_until([&] { return job.done(); });
            CHECK(mutex.try_lock());
        },
        500);
}

TEST_CASE("an event and a permit that are given with no lock reach a task that is just about to wait") {
    explore(
        1,
        [] {
            mr::async_event ready;
            mr::async_semaphore permits{0};
            explored_executor pool{2};
            const auto first = pool.spawn(pass_event_and_permit(ready, permits));
            const auto second = pool.spawn(pass_event_and_permit(ready, permits));
            ready.set();
            permits.release();
            finish(first);
            finish(second);
            CHECK((permits.try_acquire() && !permits.try_acquire()));
        },
        500);
}

TEST_CASE("one notification reaches a waiter, whenever another waiter is cancelled") {
    explore(
        0,
        [] {
            mr::async_mutex mutex;
            mr::async_condition changed;
            int stock = 0;
            explored_executor pool{2};
            const auto doomed = pool.spawn(take_one_when_notified(mutex, changed, stock));
            const auto other = pool.spawn(take_one_when_notified(mutex, changed, stock));
            const auto supplier = pool.spawn(stock_one(mutex, changed, stock));
            test::explore::give_way();
            doomed.cancel();
            wait_until([&] { return supplier.done() && doomed.done() && stock == 0; });
            pool.shutdown();
            CHECK(mutex.try_lock());
        },
        800);
}

TEST_CASE("with_group ends after its jobs, whenever a token or a cancel stops their waits") {
    const bool by_token = GENERATE(false, true);
    explore(
        0,
        [&] {
            mr::async_event never;
            std::stop_source drain;
            int running = 0;
            const auto body = [&](mr::task_group& group) -> mr::task<void> {
                group.spawn(wait_then_tick(never, drain.get_token(), running));
                co_await wait_then_tick(never, {}, running);
            };
            const auto stopped_body = [&](mr::task_group& group) { return mr::until(drain.get_token(), body(group)); };
            explored_executor pool{2};
            const auto job = pool.spawn(explored_local.with(1, mr::with_group(stopped_body)));
            test::explore::give_way();
            if (by_token) drain.request_stop();
            if (!by_token) job.cancel();
            wait_until([&] { return job.done(); });
            CHECK(running == 0);
        },
        300);
}
