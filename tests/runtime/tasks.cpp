#include "runtime/waits.hpp"

#include <numeric>

namespace {

mr::task<long> fibonacci(int n) {
    if (n < 2) co_return n;
    const auto [a, b] = co_await mr::when_all(fibonacci(n - 1), fibonacci(n - 2));
    co_return a + b;
}

mr::async_generator<int> count_to(int last, bool& cleaned_up) {
    std::exception_ptr failure;
    try {
        for (int next = 1; next <= last; ++next) co_yield co_await test::value(next);
    } catch (...) {
        failure = std::current_exception();
    }
    co_await mr::yield();
    cleaned_up = true;
    if (failure) std::rethrow_exception(failure);
}

} // namespace

TEST_CASE("a task is lazy, and hands over its value or its exception") {
    bool ran = false;
    auto work = test::call([&] { return ran = true, std::make_unique<int>(7); });
    CHECK_FALSE(ran);
    const auto given = test::context().block_on(std::move(work));
    CHECK(*given == 7);
    CHECK(test::message_of<std::runtime_error>([] { test::context().block_on(test::failing("boom")); }) == "boom");
}

TEST_CASE("a coroutine's arguments do not leak into its promise") {
    const auto pass = [](std::coroutine_handle<> /*like_the_first_member*/, int given) -> mr::task<int> {
        co_return given;
    };
    CHECK(test::context().block_on(pass({}, 5)) == 5);
}

TEST_CASE("a task or a generator may give an over-aligned value") {
    struct alignas(64) line {
        int number;
    };
    const auto yield_line = []() -> mr::async_generator<line> { co_yield line{4}; };
    auto lines = yield_line();
    CHECK(test::context().block_on(lines.next()).value_or(line{0}).number == 4);
    CHECK(test::context().block_on(test::call([] { return line{5}; })).number == 5);
}

TEST_CASE("two million awaits in a loop fit a normal stack") {
    const auto loop = []() -> mr::task<long> {
        long sum = 0;
        for (int turn = 0; turn < 2'000'000; ++turn) sum += co_await test::value(1);
        bool cleaned_up = false;
        auto numbers = count_to(100'000, cleaned_up);
        while (co_await numbers.next()) ++sum;
        co_return sum;
    };
    CHECK(test::context().block_on(loop()) == 2'100'000);
}

TEST_CASE("fork and join give the right answer with any number of threads") {
    mr::executor executor{{.threads = GENERATE(std::size_t{1}, std::size_t{2}, std::size_t{8}, mr::caller_driven)}};
    CHECK(executor.block_on(fibonacci(20)) == 6765);
}

TEST_CASE("when_all keeps the order of a vector, and takes void, empty and nested work") {
    std::vector<mr::task<int>> tasks;
    std::vector<int> expected(3000);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::transform(expected, std::back_inserter(tasks), test::value);
    const auto given = test::context().block_on(mr::when_all(std::move(tasks)));
    CHECK(given == expected);
    CHECK(test::context().block_on(mr::when_all(std::vector<mr::task<int>>{})).empty());
    const auto nested =
        test::context().block_on(mr::when_all(mr::yield(), mr::when_all(test::value(1), test::value(2))));
    CHECK(std::get<1>(nested) == std::tuple{1, 2});
}

TEST_CASE("the children of when_all run in parallel") {
    std::atomic<int> arrived{0};
    const auto meet = [&] { return ++arrived, test::eventually([&] { return arrived == 2; }); };
    CHECK(test::context().block_on(mr::when_all(test::call(meet), test::call(meet))) == std::tuple{true, true});
}

TEST_CASE("the first failure cancels its siblings, which all end before the parent resumes") {
    std::atomic<int> cancels{0};
    const auto all = [&] {
        test::context().block_on(
            mr::when_all(test::forever(cancels), test::failing("first"), mr::when_all(test::forever(cancels))));
    };
    CHECK(test::message_of<std::runtime_error>(all) == "first");
    CHECK(cancels == 2);
}

TEST_CASE("when_any gives the winner, after the losers have ended") {
    std::atomic<int> cancels{0};
    const auto winner = test::context().block_on(mr::when_any(test::forever(cancels), test::value(4)));
    CHECK(std::get<1>(winner) == 4);
    CHECK(cancels == 1);

    std::vector<mr::task<int>> tasks;
    tasks.push_back(test::forever(cancels));
    tasks.push_back(test::value(9));
    const auto given = test::context().block_on(mr::when_any(std::move(tasks)));
    CHECK(given == std::pair<std::size_t, int>{1, 9});
    CHECK_THROWS_AS(test::context().block_on(mr::when_any(test::forever(cancels), test::failing("x"))),
                    std::runtime_error);
    CHECK_THROWS_AS(mr::when_any(std::vector<mr::task<int>>{}), mr::usage_error);
}

TEST_CASE("as_result holds a value or an exception") {
    CHECK(test::context().block_on(mr::as_result(test::value(3))).value() == 3);
    const auto failed = test::context().block_on(mr::as_result(test::failing("no")));
    CHECK_FALSE(failed.has_value());
    CHECK_THROWS_AS(failed.value(), std::runtime_error);
}

TEST_CASE("a task's stop token follows the token of its job, through when_all") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::stop_source source;
    std::stop_token inner;
    std::atomic<int> cancels{0};
    const auto watch = [&]() -> mr::task<void> {
        inner = co_await mr::get_stop_token();
        co_await test::forever(cancels);
    };
    const auto job = driven.spawn(mr::when_all(watch()), source.get_token());
    test::settle(driven);
    CHECK_FALSE(inner.stop_requested());
    source.request_stop();
    CHECK(inner.stop_requested());
    CHECK_THROWS_AS(driven.block_on(job), mr::cancelled);
}

TEST_CASE("closing a generator lets it await its clean-up; dropping it does not") {
    const bool closes = GENERATE(true, false);
    bool cleaned_up = false;
    const auto consume = [&]() -> mr::task<int> {
        auto numbers = count_to(10, cleaned_up);
        const auto first = co_await numbers.next();
        if (closes) co_await numbers.close();
        co_return *first;
    };
    CHECK(test::context().block_on(consume()) == 1);
    CHECK(cleaned_up == closes);
}

TEST_CASE("a task that a foreign awaitable resumed elsewhere hands back to a worker") {
    struct on_thread {
        std::jthread* thread;
        static bool await_ready() { return false; }
        void await_suspend(std::coroutine_handle<> task) const {
            std::jthread& kept = *thread;
            kept = std::jthread{[task] { task.resume(); }};
        }
        void await_resume() const {}
    };
    mr::executor one{{.threads = 1}};
    std::jthread foreign;
    const auto hop = [&]() -> mr::task<void> { co_await on_thread{&foreign}; };
    const auto is_home_after = [&]() -> mr::task<bool> {
        const auto home = std::this_thread::get_id();
        co_await hop();
        co_return co_await test::call([] { return std::this_thread::get_id(); }) == home;
    };
    CHECK(one.block_on(is_home_after()));
}

TEST_CASE("awaiting a task twice is an error") {
    const auto twice = []() -> mr::task<void> {
        auto work = test::value(1);
        co_await work;
        co_await work;
    };
    CHECK_THROWS_AS(test::context().block_on(twice()), mr::usage_error);
}
