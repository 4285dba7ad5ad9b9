#include "runtime/virtual_time.hpp"
#include "time/timer_wheel.hpp"

#include <set>

namespace {

using mr::detail::instant;

/// Gives the time at which `work` timed out, or -1 if it did not.
mr::task<std::chrono::nanoseconds> time_of_timeout(mr::task<void> work) {
    try {
        co_await work;
    } catch (const mr::timed_out&) {
        co_return test::elapsed();
    }
    co_return -1ns;
}

mr::task<void> yield_for_ever() {
    for (;;) co_await mr::yield();
}

} // namespace

TEST_CASE("a wheel gives exactly the timers that are due, whichever are added and removed") {
    test::random random{GENERATE(range(0U, 8U))};
    const auto any_length = [&] { return std::chrono::nanoseconds{random.bits() >> (14 + random.below(45))}; };
    std::vector<mr::detail::timer_entry> timers(200);
    std::set<mr::detail::timer_entry*> pending;
    const auto wheel = std::make_unique<mr::detail::timer_wheel>();
    instant now{any_length()};
    bool agrees = true;
    for (int step = 0; step < 3000 && agrees; ++step) {
        mr::detail::timer_entry& timer = timers[random.below(timers.size())];
        if (pending.insert(&timer).second) {
            timer.deadline = random.one_in(10) ? now - any_length() : now + any_length();
            static_cast<void>(wheel->add(timer));
        } else {
            agrees &= wheel->remove(timer) && pending.erase(&timer) == 1;
        }
        if (!random.one_in(10)) continue;
        now = random.one_in(2) || pending.empty() ? now + any_length() : std::max(now, wheel->next_expiry());
        for (auto due = wheel->take_due(now, mr::unlimited); auto* const each = due.pop_front();)
            agrees &= each->deadline <= now && pending.erase(each) == 1 && !wheel->remove(*each);
        agrees &= wheel->next_expiry() > now;
        for (const auto* each : pending) agrees &= each->deadline >= wheel->next_expiry();
    }
    CHECK(agrees);
}

TEST_CASE("sleeps end at their exact deadlines, from a nanosecond to a decade") {
    const auto nap = [](std::chrono::nanoseconds length) -> mr::task<bool> {
        co_await mr::sleep_until(mr::now() + length);
        co_return test::elapsed() == length;
    };
    std::vector<mr::task<bool>> naps;
    for (auto length = 1ns; length < std::chrono::years{10}; length *= 3) naps.push_back(nap(length));
    const std::vector<bool> exact = test::virtual_executor{}.block_on(mr::when_all(std::move(naps)));
    CHECK(exact == std::vector<bool>(37, true));
}

TEST_CASE("timers that are overdue together end in the order of their deadlines") {
    std::vector<int> order;
    const auto start = std::chrono::steady_clock::now() + 5ms;
    const auto nap = [&](int ms) -> mr::task<void> {
        co_await mr::sleep_until(start + ms * 1ms);
        order.push_back(ms);
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto naps = driven.spawn(mr::when_all(nap(5), nap(1), nap(4), nap(2)));
    driven.run_for(0ns);
    test::settle(driven);
    const bool all_were_waiting = std::chrono::steady_clock::now() < start;
    std::this_thread::sleep_until(start + 6ms);
    driven.block_on(naps);
    if (all_were_waiting) CHECK(order == std::vector{1, 2, 4, 5});
}

TEST_CASE("a bare executor has timers, which wake its sleeping workers") {
    mr::executor executor{{.threads = GENERATE(std::size_t{1}, std::size_t{4}, mr::caller_driven)}};
    std::atomic<int> cancels{0};
    const auto longest = executor.spawn(mr::sleep_for(std::chrono::hours::max()));
    const auto began = mr::now();
    for (int turn = 0; turn != 5; ++turn) executor.block_on(mr::sleep_for(1ms));
    CHECK(mr::now() - began >= 5ms);
    CHECK_THROWS_AS(executor.block_on(mr::with_timeout(1ms, test::forever(cancels))), mr::timed_out);
    CHECK_FALSE(longest.done());
}

TEST_CASE("of nested limits the earliest counts, and only its own awaiter sees timed_out") {
    test::virtual_executor driven;
    std::chrono::nanoseconds inner_saw{};
    const auto inner = [&]() -> mr::task<void> {
        inner_saw = co_await time_of_timeout(mr::with_timeout(2s, mr::sleep_for(1h)));
        inner_saw = co_await time_of_timeout(mr::with_timeout(2s, mr::sleep_for(1h)));
    };
    CHECK(driven.block_on(time_of_timeout(mr::with_deadline(instant{3s}, inner()))) == 3s);
    CHECK(inner_saw == 2s);
}

TEST_CASE("work that never blocks still times out") {
    mr::executor executor{{.threads = 2}};
    mr::async_semaphore plenty{mr::unlimited / 2};
    const auto take_for_ever = [&]() -> mr::task<void> {
        for (;;) co_await plenty.acquire();
    };
    const auto compute = [](std::size_t /*index*/) { std::this_thread::sleep_for(100us); };
    CHECK_THROWS_AS(executor.block_on(mr::with_timeout(1ms, yield_for_ever())), mr::timed_out);
    CHECK_THROWS_AS(executor.block_on(mr::with_timeout(1ms, take_for_ever())), mr::timed_out);
    CHECK_THROWS_AS(executor.block_on(mr::with_timeout(1ms, mr::parallel_for(1'000'000, compute))), mr::timed_out);
}

TEST_CASE("a ticker does not drift, and counts the ticks that it skips") {
    using tick = std::pair<std::chrono::nanoseconds, std::size_t>;
    const auto work_between = []() -> mr::task<std::vector<tick>> {
        mr::ticker ticks{100ms};
        std::vector<tick> seen;
        for (const auto busy : {0ms, 30ms, 99ms, 350ms, 0ms}) {
            co_await mr::sleep_for(busy);
            const std::size_t skipped = co_await ticks.next();
            seen.emplace_back(test::elapsed(), skipped);
        }
        co_return seen;
    };
    test::virtual_executor driven;
    CHECK(driven.block_on(work_between()) ==
          std::vector<tick>{{100ms, 0}, {200ms, 0}, {300ms, 0}, {650ms, 2}, {700ms, 0}});
    CHECK_THROWS_AS(mr::ticker{0s}, mr::usage_error);
}

TEST_CASE("tasks that share a ticker get one tick each, in the order in which they came") {
    test::virtual_executor driven;
    const auto ticks = driven.block_on(test::call([] { return std::make_unique<mr::ticker>(1s); }));
    const auto take_tick = [&]() -> mr::task<std::chrono::nanoseconds> {
        co_await ticks->next();
        co_return test::elapsed();
    };
    const auto gives_up = driven.spawn(mr::as_result(mr::with_timeout(500ms, take_tick())));
    test::settle(driven);
    const auto times = driven.block_on(mr::when_all(take_tick(), take_tick(), take_tick()));
    CHECK(times == std::tuple{1s, 2s, 3s});
    CHECK_FALSE(gives_up.get().has_value());
}

TEST_CASE("a tick that loses a race or times out stays for the next call") {
    const auto race = []() -> mr::task<std::chrono::nanoseconds> {
        mr::ticker first{1s};
        mr::ticker second{1s};
        co_await time_of_timeout(
            [](mr::ticker& ticks) -> mr::task<void> { co_await mr::with_timeout(500ms, ticks.next()); }(first));
        const auto winner = co_await mr::when_any(first.next(), second.next());
        mr::ticker& loser = winner.index() == 0 ? second : first;
        co_await loser.next();
        co_return test::elapsed();
    };
    CHECK(test::virtual_executor{}.block_on(race()) == 1s);
}

TEST_CASE("a shield lets a last step run after a cancel, under a timeout of its own") {
    std::vector<std::chrono::nanoseconds> steps;
    const auto flush = [&]() -> mr::task<void> {
        static_cast<void>(co_await mr::as_result(mr::sleep_for(1h)));
        co_await mr::shield(mr::sleep_for(2s));
        steps.push_back(test::elapsed());
        steps.push_back(co_await time_of_timeout(mr::shield(mr::with_timeout(4s, mr::sleep_for(1h)))));
        co_await mr::sleep_for(1h);
    };
    CHECK(test::virtual_executor{}.block_on(time_of_timeout(mr::with_timeout(1s, flush()))) == 7s);
    CHECK(steps == std::vector<std::chrono::nanoseconds>{3s, 7s});
}

TEST_CASE("until cancels its work when the token stops, and its awaiter goes on") {
    std::stop_source drain;
    if (GENERATE(false, true)) drain.request_stop();
    const auto serve = [&]() -> mr::task<int> {
        const int ready = co_await mr::until(drain.get_token(), test::value(1));
        CHECK(ready == 1);
        const auto slept = co_await mr::as_result(mr::until(drain.get_token(), mr::sleep_for(1h)));
        CHECK_THROWS_AS(slept.value(), mr::cancelled);
        co_await mr::sleep_for(1s);
        co_return 2;
    };
    test::virtual_executor driven;
    const auto job = driven.spawn(serve());
    test::settle(driven);
    drain.request_stop();
    CHECK(driven.block_on(job) == 2);
}
