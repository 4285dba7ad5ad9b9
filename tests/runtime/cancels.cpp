// What a cancel leaves of a generator, and what becomes of a task that ignores one.

#include "support/backends.hpp"

using test::mentions;

namespace {

mr::async_generator<int> numbers_from(mr::channel<int>& values) {
    while (const std::optional<int> value = co_await values.receive()) {
        if (*value < 0) throw std::domain_error{"a negative number"};
        co_yield *value;
    }
}

constexpr unsigned line_of_the_loop = __LINE__ + 5;
template <std::invocable Start>
mr::task<void> swallow_cancels(Start start, const bool& released, int& turns) {
    for (; !released && turns != 5000; ++turns) {
        try {
            co_await start();
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): this is the mistake under test
        }
    }
}

} // namespace

TEST_CASE("a generator that an exception ended throws at every later next") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::channel<int> values{2};
    auto numbers = numbers_from(values);
    SECTION("its own") {
        REQUIRE(values.try_send(-1));
        for (int call = 0; call != 3; ++call) CHECK_THROWS_AS(driven.block_on(numbers.next()), std::domain_error);
    }
    SECTION("a cancel") {
        const auto waiting = driven.spawn(numbers.next());
        test::settle(driven);
        waiting.cancel();
        CHECK_THROWS_AS(driven.block_on(waiting), mr::cancelled);
        for (int call = 0; call != 3; ++call) CHECK_THROWS_AS(driven.block_on(numbers.next()), mr::usage_error);
    }
    CHECK_NOTHROW(driven.block_on(numbers.close()));
}

TEST_CASE("a generator's value that loses a race stays for the next call") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::channel<int> values{2};
    mr::async_semaphore rival{0};
    auto numbers = numbers_from(values);
    const auto race = driven.spawn(mr::when_any(numbers.next(), rival.acquire()));
    test::settle(driven);
    REQUIRE(values.try_send(1));
    rival.release();
    REQUIRE(driven.block_on(race).index() == 1);
    REQUIRE(values.try_send(2));
    CHECK(driven.block_on(numbers.next()) == 1);
    CHECK(driven.block_on(numbers.next()) == 2);
}

TEST_CASE("of several children that are always ready, each wins its share of the races") {
    const auto count_wins = []() -> mr::task<std::array<int, 3>> {
        mr::async_semaphore plenty{10'000};
        std::array<int, 3> wins{};
        for (int round = 0; round != 900; ++round) {
            const auto winner = co_await mr::when_any(plenty.acquire(), plenty.acquire(), plenty.acquire());
            ++wins.at(winner.index());
        }
        co_return wins;
    };
    for (const int wins : mr::executor{{.threads = 1}}.block_on(count_wins())) CHECK(wins > 200);
}

TEST_CASE("a loop that swallows its cancel gives way to others, and is reported once with its place") {
    std::vector<std::string> reports;
    bool released = false;
    int turns = 0;
    mr::async_semaphore never{0};
    const mr::completion<> unset;
    mr::context driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr& failure) {
        reports.push_back(test::message_of<mr::usage_error>([&] { std::rethrow_exception(failure); }));
    });
    const auto check = [&](auto start) {
        const auto looping = driven.spawn(swallow_cancels(start, released, turns));
        driven.run_for(0ns);
        looping.cancel();
        while (turns < 2500) driven.run_for(0ns);
        driven.block_on(test::call([&] { released = true; }));
        driven.block_on(looping);
        CHECK(turns < 5000);
        REQUIRE(reports.size() == 1);
        CHECK(mentions(reports.front(), "cancels.cpp:" + std::to_string(line_of_the_loop) + ':'));
    };
    SECTION("a sleep") {
        check([] { return mr::sleep_for(1h); });
    }
    SECTION("a permit") {
        check([&] { return never.acquire(); });
    }
    SECTION("a completion") {
        check([&] { return unset; });
    }
    SECTION("a yield") {
        check([] { return mr::yield(); });
    }
    SECTION("a timeout") {
        check([&] { return mr::with_timeout(1h, never.acquire()); });
    }
    SECTION("a race") {
        check([&] { return mr::when_any(never.acquire(), mr::sleep_for(1h)); });
    }
}

TEST_CASE("many children that are cancelled at once are not taken for such a loop") {
    int reports = 0;
    mr::context driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr&) { ++reports; });
    const auto sleep_twice = []() -> mr::task<void> {
        static_cast<void>(co_await mr::as_result(mr::sleep_for(1h)));
        co_await mr::sleep_for(1h);
    };
    std::vector<mr::task<void>> children(3000);
    for (mr::task<void>& each : children) each = sleep_twice();
    const auto all = driven.spawn(mr::when_all(std::move(children)));
    test::settle(driven);
    all.cancel();
    CHECK_THROWS_AS(driven.block_on(all), mr::cancelled);
    CHECK(reports == 0);
}
