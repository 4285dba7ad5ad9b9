// Broadcasts, watched values, events, shared locks, conditions and permits.

#include "runtime/waits.hpp"

TEST_CASE("every subscriber gets each value, and a slow one misses the oldest") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::optional<mr::broadcast<std::string>> news{std::in_place, 2};
    news->send("before anyone listens");
    auto quick = news->subscribe();
    auto slow = news->subscribe();
    for (const std::string text : {"a", "b", "c", "d", "e"}) {
        const auto waiting = driven.spawn(quick.receive());
        test::settle(driven);
        CHECK(news->send(text));
        CHECK(driven.block_on(waiting) == text);
    }
    CHECK(driven.block_on(slow.receive()) == "d");
    CHECK((slow.missed() == 3 && quick.missed() == 0));
    const auto at_the_end = driven.spawn(quick.receive());
    test::settle(driven);
    news.reset();
    CHECK_FALSE(driven.block_on(at_the_end).has_value());
    CHECK(driven.block_on(slow.receive()) == "e");
    CHECK_FALSE(driven.block_on(slow.receive()).has_value());
}

TEST_CASE("a subscriber to a watched value gets the latest, once for any number of changes") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::watched<int> level{1};
    auto changes = level.subscribe();
    const auto first = driven.spawn(changes.next());
    test::settle(driven);
    CHECK_FALSE(first.done());
    level.set(2);
    CHECK(driven.block_on(first) == 2);
    level.set(3);
    level.set(4);
    CHECK((driven.block_on(changes.next()) == 4 && level.get() == 4));
    CHECK_THROWS_AS(driven.block_on(mr::with_timeout(0s, changes.next())), mr::timed_out);
}

TEST_CASE("an event wakes all who wait, even if it is reset at once, and lets others pass while it is set") {
    mr::async_event ready;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto await_directly = [&]() -> mr::task<void> { co_await ready; };
    const auto both = driven.spawn(mr::when_all(ready.wait(), await_directly()));
    test::settle(driven);
    CHECK_FALSE(both.done());
    ready.set();
    ready.reset();
    const auto later = driven.spawn(ready.wait());
    test::settle(driven);
    CHECK((both.done() && !later.done() && !ready.is_set()));
    ready.set();
    driven.block_on(mr::when_all(later, await_directly()));
}

TEST_CASE("readers share a lock, and queue behind a waiting writer until it has had its turn or given up") {
    mr::async_shared_mutex mutex;
    mr::executor driven{{.threads = mr::caller_driven}};
    std::optional first = mutex.try_lock_shared();
    CHECK((first && mutex.try_lock_shared() && !mutex.try_lock()));
    const auto writer = driven.spawn(mutex.lock());
    const auto reader = driven.spawn(mutex.lock_shared());
    test::settle(driven);
    CHECK((!writer.done() && !reader.done() && !mutex.try_lock_shared()));
    if (GENERATE(false, true)) {
        writer.cancel();
    } else {
        first->unlock();
        test::settle(driven);
        CHECK((writer.done() && !reader.done()));
        writer.get().unlock();
    }
    test::settle(driven);
    CHECK(reader.done());
}

TEST_CASE("a permit's guard gives it back once") {
    mr::async_semaphore permits{1};
    mr::executor driven{{.threads = mr::caller_driven}};
    {
        auto held = driven.block_on(permits.permit());
        CHECK_FALSE(permits.try_acquire());
        if (GENERATE(false, true)) held.release();
    }
    CHECK((permits.try_acquire() && !permits.try_acquire()));
}

TEST_CASE("a condition passes turns between workers") {
    mr::executor executor{{.threads = 3}};
    mr::async_mutex mutex;
    mr::async_condition changed;
    int turn = 0;
    const auto play = [&](int player) -> mr::task<void> {
        const auto is_my_turn = [&] { return turn % 3 == player; };
        for (int round = 0; round != 300; ++round) {
            auto held = co_await mutex.lock();
            co_await changed.wait(held, is_my_turn);
            ++turn;
            changed.notify_all();
        }
    };
    executor.block_on(mr::when_all(play(0), play(1), play(2)));
    CHECK(turn == 900);
}

TEST_CASE("a cancelled wait for a condition holds the lock again, and takes no notification") {
    mr::async_mutex mutex;
    mr::async_condition changed;
    const auto wait = [&]() -> mr::task<bool> {
        auto held = co_await mutex.lock();
        const auto waited = co_await mr::as_result(changed.wait(held));
        CHECK_FALSE(mutex.try_lock());
        co_return waited.has_value();
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    const std::array waiters{driven.spawn(wait()), driven.spawn(wait()), driven.spawn(wait())};
    test::settle(driven);
    waiters[0].cancel();
    changed.notify_one(); // The cancelled task has not run yet, so it is still the first in line.
    test::settle(driven);
    CHECK((!waiters[0].get() && waiters[1].get() && !waiters[2].done()));
}

TEST_CASE("a dump says what each kind of wait is for") {
    mr::channel<int> full{1};
    mr::channel<int> empty{1};
    mr::broadcast<int> news{1};
    auto listener = news.subscribe();
    const mr::watched<int> level;
    auto changes = level.subscribe();
    mr::async_event ready;
    mr::async_shared_mutex shared;
    mr::async_semaphore permits{0};
    mr::async_mutex mutex;
    mr::async_condition changed;
    mr::ticker ticks{1h};
    REQUIRE(full.try_send(1));
    const auto writer = shared.try_lock();
    auto held = *mutex.try_lock();
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.spawn(mr::when_all(full.reserve(), empty.receive_many(2, 1s), listener.receive(), changes.next(),
                              ready.wait(), shared.lock_shared(), permits.permit(), changed.wait(held), ticks.next(),
                              mr::shield(mr::sleep_for(0s)), mr::until({}, mr::sleep_until(mr::now() + 1h))));
    test::settle(driven);
    std::vector<std::string> waits;
    for (const mr::task_report& job : driven.dump()) {
        for (const mr::await_report& each : job.awaits) {
            if (!each.waits_for.empty()) waits.push_back(each.waits_for);
        }
    }
    CHECK(waits == std::vector<std::string>{"room in a channel", "a value from a channel", "a value from a broadcast",
                                            "a change of a watched value", "an event", "a shared lock",
                                            "a semaphore's permit", "a notification of a condition", "the next tick",
                                            "a timer"});
}
