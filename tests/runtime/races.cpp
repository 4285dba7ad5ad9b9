// What when_any and with_timeout may and may not drop, and whom they may keep waiting.

#include "support/backends.hpp"

namespace {

mr::task<int> take_then_pause(mr::channel<int>& values, const mr::completion<>& pause) {
    const std::optional<int> value = co_await values.receive();
    static_cast<void>(co_await mr::as_result(pause));
    co_return value.value_or(0);
}

mr::task<int> count_received_in_time(int tries) {
    mr::channel<int> values{1};
    int received = 0;
    for (int turn = 0; turn != tries; ++turn) {
        co_await values.send(turn);
        received += (co_await mr::as_result(mr::with_timeout(0s, values.receive()))).has_value() ? 1 : 0;
        static_cast<void>(values.try_receive());
    }
    co_return received;
}

/// Gives whether `flag` was set while it looped over waits that never block.
mr::task<bool> loop_until_set(const bool& flag, int kind) {
    mr::channel<int> empty{1};
    mr::async_semaphore plenty{1'000'000};
    for (int turn = 0; turn != 2000 && !flag; ++turn) {
        if (kind == 0) static_cast<void>(co_await mr::as_result(mr::with_timeout(0s, empty.receive())));
        if (kind == 1) co_await mr::when_all(plenty.acquire(), plenty.acquire());
        if (kind == 2) co_await mr::when_any(test::value(1), empty.receive());
    }
    co_return flag;
}

} // namespace

TEST_CASE("work that has taken a value keeps it when the awaiter of its timeout or race is cancelled") {
    mr::channel<int> values{1};
    const mr::completion<> never;
    std::atomic<int> cancels{0};
    mr::context driven{{.threads = mr::caller_driven}};
    REQUIRE(values.try_send(42));
    const auto cancel_midway = [&](auto work) {
        const auto job = driven.spawn(std::move(work));
        test::settle(driven);
        job.cancel();
        return driven.block_on(job);
    };
    SECTION("with_timeout") { CHECK(cancel_midway(mr::with_timeout(1h, take_then_pause(values, never))) == 42); }
    SECTION("when_any") {
        const auto slow_to_notice = [&]() -> mr::task<int> {
            const int value = co_await take_then_pause(values, never);
            static_cast<void>(co_await mr::as_result(mr::yield()));
            co_return value;
        };
        CHECK(std::get<1>(cancel_midway(mr::when_any(test::forever(cancels), slow_to_notice()))) == 42);
    }
}

TEST_CASE("of two receives in a race only the winner takes a value, however they are wrapped") {
    mr::channel<int> left{1};
    mr::channel<int> right{1};
    mr::context driven{{.threads = mr::caller_driven}};
    const auto race = driven.spawn(mr::when_any(left.receive(), mr::as_result(mr::with_timeout(1h, right.receive()))));
    test::settle(driven);
    REQUIRE(right.try_send(2));
    REQUIRE(left.try_send(1));
    CHECK(std::get<1>(driven.block_on(race)).value() == 2);
    CHECK(left.try_receive() == 1);
}

TEST_CASE("a send, a permit and a job's only value stay where they are when they lose a race") {
    mr::channel<int> full{1};
    mr::async_semaphore permits{0};
    const mr::completion<> first;
    mr::async_semaphore decider{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    REQUIRE(full.try_send(1));
    const auto make = [&]() -> mr::task<std::unique_ptr<int>> {
        co_await first;
        co_return std::make_unique<int>(7);
    };
    const auto maker = driven.spawn(make());
    const auto race = driven.spawn(mr::when_any(maker, full.send(2), permits.acquire(), decider.acquire()));
    test::settle(driven);
    first.set();
    driven.run_for(0ns);
    decider.release();
    permits.release();
    REQUIRE(full.try_receive() == 1);
    CHECK(driven.block_on(race).index() == 3);
    CHECK_FALSE(full.try_receive());
    CHECK(permits.try_acquire());
    CHECK(*maker.get() == 7);
}

TEST_CASE("a shielded send is done although it loses a race") {
    mr::channel<int> full{1};
    mr::async_semaphore decider{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    REQUIRE(full.try_send(1));
    const auto race = driven.spawn(mr::when_any(mr::shield(full.send(2)), decider.acquire()));
    test::settle(driven);
    decider.release();
    test::settle(driven);
    REQUIRE(full.try_receive() == 1);
    CHECK(driven.block_on(race).index() == 1);
    CHECK(full.try_receive() == 2);
}

TEST_CASE("work that is ready at once does not time out") {
    const std::string backend = GENERATE(from_range(test::backends()));
    CAPTURE(backend);
    CHECK(test::context_on(backend, 1)->block_on(count_received_in_time(200)) == 200);
}

TEST_CASE("work that computes and watches its token still times out") {
    const auto compute = []() -> mr::task<void> {
        const std::stop_token token = co_await mr::get_stop_token();
        if (test::eventually([&] { return token.stop_requested(); })) throw mr::cancelled{};
    };
    mr::context context{{.threads = 2}};
    CHECK_THROWS_AS(context.block_on(mr::with_timeout(1ms, compute())), mr::timed_out);
}

TEST_CASE("a loop of waits that never block lets its sibling start") {
    const int kind = GENERATE(0, 1, 2);
    CAPTURE(kind);
    bool flag = false;
    mr::context one{{.threads = 1}};
    CHECK(std::get<0>(one.block_on(mr::when_all(loop_until_set(flag, kind), test::call([&] { flag = true; })))));
}
