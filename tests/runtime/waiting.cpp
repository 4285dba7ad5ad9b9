#include "runtime/waits.hpp"

TEST_CASE("a channel delivers every value once, in each sender's order, and ends when closed") {
    mr::executor executor{{.threads = 4}};
    mr::channel<std::unique_ptr<int>> values{GENERATE(1U, 7U, 1000U)};
    const auto send = [&](int first) -> mr::task<void> {
        for (int value = first; value < 4000; value += 2) co_await values.send(std::make_unique<int>(value));
    };
    const auto send_all = [&]() -> mr::task<void> {
        co_await mr::when_all(send(0), send(1));
        values.close();
    };
    const auto receive = [&]() -> mr::task<long> {
        long sum = 0;
        std::array last{-1, -1};
        while (const auto value = co_await values.receive())
            sum += std::exchange(last[**value % 2], **value) < **value ? **value : 0;
        co_return sum;
    };
    const auto [nothing, one, two] = executor.block_on(mr::when_all(send_all(), receive(), receive()));
    CHECK(one + two == 3999 * 4000 / 2);
}

TEST_CASE("a full channel holds a sender back; cancelling or closing loses nothing that was sent") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::channel<int> values{1};
    CHECK(values.try_send(1));
    CHECK_FALSE(values.try_send(2));
    const auto cancelled = driven.spawn(values.send(3));
    const auto waiting = driven.spawn(values.send(4));
    const auto refused = driven.spawn(values.send(5));
    test::settle(driven);
    cancelled.cancel();
    CHECK(values.try_receive() == 1);
    waiting.cancel(); // Too late: the room was its own already.
    values.close();
    CHECK_THROWS_AS(driven.block_on(cancelled), mr::cancelled);
    CHECK(driven.block_on(waiting));
    CHECK_FALSE(driven.block_on(refused));
    CHECK(driven.block_on(values.receive()) == 4);
    CHECK_FALSE(driven.block_on(values.receive()).has_value());
}

TEST_CASE("a mutex excludes across suspensions") {
    mr::executor executor{{.threads = 4}};
    mr::async_mutex mutex;
    int count = 0;
    const auto add = [&]() -> mr::task<void> {
        for (int turn = 0; turn < 1000; ++turn) {
            const auto guard = co_await mutex.lock();
            const int seen = count;
            co_await mr::yield();
            count = seen + 1;
        }
    };
    executor.block_on(mr::when_all(add(), add(), add()));
    CHECK(count == 3000);
    const auto held = mutex.try_lock();
    CHECK((held && !mutex.try_lock()));
}

TEST_CASE("a semaphore serves in order, and a cancelled waiter takes no permit") {
    mr::async_semaphore permits{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    const std::array waiters{driven.spawn(permits.acquire()), driven.spawn(permits.acquire()),
                             driven.spawn(permits.acquire())};
    test::settle(driven);
    waiters[0].cancel();
    permits.release();
    CHECK_FALSE(permits.try_acquire());
    test::settle(driven);
    CHECK_THROWS_AS(waiters[0].get(), mr::cancelled);
    CHECK(waiters[1].done());
    CHECK_FALSE(waiters[2].done());
}

TEST_CASE("blocking calls leave the worker free, stay within their pool, and can be withdrawn") {
    mr::executor executor{{.threads = 1, .blocking_threads = 2}};
    std::atomic<int> running{0};
    std::atomic<bool> released{false};
    const auto block = [&] { return ++running, test::eventually([&] { return released.load(); }); };
    const std::array jobs{executor.spawn(mr::run_blocking(block)), executor.spawn(mr::run_blocking(block)),
                          executor.spawn(mr::run_blocking(block))};
    CHECK(executor.block_on(test::value(1)) == 1);
    REQUIRE(test::eventually([&] { return running == 2; }));
    for (const auto& job : jobs) job.cancel();
    CHECK_THROWS_AS(executor.block_on(jobs[2]), mr::cancelled);
    CHECK_FALSE(jobs[0].done());
    released = true;
    CHECK(executor.block_on(mr::when_all(jobs[0], jobs[1])) == std::tuple{true, true});
    CHECK(running == 2);
    CHECK_THROWS_AS(executor.block_on(mr::run_blocking([] { throw std::range_error{"x"}; })), std::range_error);
}
