// Completions, callbacks, and other libraries' coroutines and awaitables.

#include "runtime/waits.hpp"

namespace {

/// Another library's coroutine: it starts at once, and its owner may destroy it at any time.
struct outside_coroutine {
    struct promise_type {
        outside_coroutine get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        static std::suspend_never initial_suspend() noexcept { return {}; }
        static std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() const noexcept {}
        static void unhandled_exception() noexcept { std::terminate(); }
    };
    std::coroutine_handle<> handle;
};

template <mr::awaitable A>
outside_coroutine await_from_outside(A work, std::string& seen) {
    try {
        const int value = co_await work;
        seen = std::to_string(value);
    } catch (const std::exception& failure) {
        seen = failure.what();
    }
}

/// Another library's awaitable, which hands the coroutine to whoever polls `slot`.
struct outside_awaiter {
    std::atomic<void*>* slot;
    int answer = 0;

    [[nodiscard]] static bool await_ready() { return false; }
    void await_suspend(std::coroutine_handle<> waiting) {
        answer = 5;
        slot->store(waiting.address());
    }
    [[nodiscard]] int await_resume() const { return answer; }
};

struct outside_operation {
    std::atomic<void*>* slot;
};
outside_awaiter operator co_await(outside_operation operation) { return {operation.slot}; }

struct refusing_awaiter : std::suspend_always {
    static void await_suspend(std::coroutine_handle<> /*waiting*/) { throw std::runtime_error{"refused"}; }
};

/// A user's awaiter, which passes whatever handle it gets on to another.
template <class Inner>
struct counted_wait {
    Inner* inner;
    int* suspensions;

    [[nodiscard]] bool await_ready() const { return inner->await_ready(); }
    template <class Promise>
    [[nodiscard]] auto await_suspend(std::coroutine_handle<Promise> waiting) const {
        ++*suspensions;
        return inner->await_suspend(waiting);
    }
    [[nodiscard]] auto await_resume() const { return inner->await_resume(); }
};

template <class Inner>
mr::task<mr::await_result_t<Inner>> await_counted(Inner inner, int& suspensions) {
    const counted_wait<Inner> counted{&inner, &suspensions};
    co_return co_await counted;
}

/// Argument-dependent lookup does not find this one.
namespace weekdays {

struct day_number : std::suspend_never {
    unsigned number;
    [[nodiscard]] unsigned await_resume() const { return number; }
};
day_number operator co_await(std::chrono::weekday day) { return {{}, day.iso_encoding()}; }

mr::task<unsigned> await_two() {
    const unsigned first = co_await std::chrono::Tuesday;
    const unsigned second = co_await std::chrono::weekday{5};
    co_return 10 * first + second;
}

} // namespace weekdays

mr::task<int> spawn_after_outside_wait(std::atomic<void*>& slot, int form) {
    outside_awaiter named{&slot};
    int answer = 0;
    if (form == 0) answer = co_await outside_awaiter{&slot};
    if (form == 1) answer = co_await outside_operation{&slot};
    if (form == 2) answer = std::get<0>(co_await mr::when_all(outside_operation{&slot}));
    if (form == 3) {
        co_await named;
        answer = named.answer;
    }
    co_return co_await mr::spawn(test::value(answer));
}

} // namespace

TEST_CASE("after another library's awaitable, a task is on its own worker and can spawn") {
    const int form = GENERATE(0, 1, 2, 3);
    CAPTURE(form);
    std::atomic<void*> slot{nullptr};
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto job = driven.spawn(spawn_after_outside_wait(slot, form));
    test::settle(driven);
    CHECK(test::mentions(to_string(driven.dump()), "another library's awaitable"));
    std::jthread{[&] { std::coroutine_handle<>::from_address(slot).resume(); }}.join();
    CHECK_FALSE(job.done());
    CHECK(driven.block_on(job) == 5);
}

TEST_CASE("another library's awaitable may refuse to suspend by throwing") {
    CHECK(test::message_of<std::runtime_error>([] { test::context().block_on(refusing_awaiter{}); }) == "refused");
}

TEST_CASE("a task finds a user's operator co_await for a type of another namespace") {
    CHECK(test::context().block_on(weekdays::await_two()) == 25);
}

TEST_CASE("a user's awaiter may wrap one of ours, which a cancel still reaches") {
    int suspensions = 0;
    std::atomic<int> cancels{0};
    mr::async_semaphore none{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    CHECK(driven.block_on(await_counted(test::value(1).operator co_await(), suspensions)) == 1);
    CHECK(driven.block_on(await_counted(mr::when_all(test::value(2), test::value(3)), suspensions)) ==
          std::tuple{2, 3});
    const auto both =
        driven.spawn(mr::when_all(await_counted(none.acquire(), suspensions),
                                  await_counted(test::forever(cancels).operator co_await(), suspensions)));
    test::settle(driven);
    both.cancel();
    CHECK_THROWS_AS(driven.block_on(both), mr::cancelled);
    CHECK((suspensions == 4 && cancels == 1));
}

TEST_CASE("another library's coroutine can await a job or a completion, or be destroyed while it does") {
    mr::executor driven{{.threads = mr::caller_driven}};
    const mr::completion<int> later;
    std::array<std::string, 4> seen;
    const auto job = driven.spawn(test::value(3));
    const std::array waiting{await_from_outside(job, seen[0]),
                             await_from_outside(driven.spawn(test::failing("bad")), seen[1]),
                             await_from_outside(later, seen[2])};
    await_from_outside(job, seen[3]).handle.destroy();
    later.set(4);
    test::settle(driven);
    CHECK(seen == std::array<std::string, 4>{"3", "bad", "4", ""});
    await_from_outside(job, seen[3]).handle.destroy();
    CHECK(seen[3] == "3");
    for (const outside_coroutine& each : waiting) each.handle.destroy();
}

TEST_CASE("of another library's coroutines that await one result, the first to resume may destroy the others") {
    const mr::completion<int> later;
    std::array<std::string, 3> seen;
    std::array<outside_coroutine, 3> others;
    const auto destroy_two = [&]() -> outside_coroutine {
        co_await later;
        others[1].handle.destroy();
        others[0].handle.destroy();
    };
    const outside_coroutine first = destroy_two();
    for (std::size_t index = 0; index != others.size(); ++index) others[index] = await_from_outside(later, seen[index]);
    later.set(4);
    CHECK(seen == std::array<std::string, 3>{"", "", "4"});
    others[2].handle.destroy();
    first.handle.destroy();
}

TEST_CASE("a completion takes its first result from any thread, and gives it to every awaiter") {
    const mr::completion<std::string> answer;
    const auto both = test::context().spawn(mr::when_all(answer, answer));
    std::jthread{[answer] { answer.set("first"); }}.join();
    CHECK_FALSE(answer.set("second"));
    CHECK_FALSE(answer.fail(std::make_exception_ptr(std::runtime_error{"late"})));
    CHECK(test::context().block_on(both) == std::tuple{"first", "first"});

    const mr::completion<> broken;
    CHECK_THROWS_AS(broken.fail(nullptr), mr::usage_error);
    CHECK(broken.fail(std::make_exception_ptr(std::runtime_error{"cause"})));
    CHECK(test::message_of<std::runtime_error>([&] { test::context().block_on(broken); }) == "cause");
}

TEST_CASE("a cancelled wait for a completion ends at once, and leaves the value for the next") {
    const mr::completion<std::unique_ptr<int>> answer;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto impatient = driven.spawn(answer);
    test::settle(driven);
    impatient.cancel();
    CHECK_THROWS_AS(driven.block_on(impatient), mr::cancelled);
    CHECK(answer.set(std::make_unique<int>(8)));
    const auto value = driven.block_on(answer);
    CHECK(*value == 8);
}

TEST_CASE("on_done is called exactly once, however the job ends") {
    std::vector<std::string> calls;
    const auto note = [&](const mr::result<int>& outcome) {
        calls.push_back(outcome ? std::to_string(*outcome)
                                : test::message_of<std::exception>([&] { outcome.value(); }));
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr& /*failure*/) { calls.emplace_back("unhandled"); });
    const auto ran = driven.spawn(test::value(1));
    ran.on_done(note);
    driven.spawn(test::failing("bad")).on_done(note);
    const auto never_ran = driven.spawn(test::value(2));
    never_ran.cancel();
    never_ran.on_done(note);
    driven.spawn(test::value(3)).on_done([](const mr::result<int>& /*outcome*/) { throw std::runtime_error{"x"}; });
    CHECK(calls.empty());
    test::settle(driven);
    ran.on_done(note);
    driven.spawn(test::value(4)).on_done(note);
    driven.shutdown();
    const std::string stopped = mr::cancelled{}.what();
    CHECK(calls == std::vector<std::string>{"1", "bad", stopped, "unhandled", "1", stopped});
}

TEST_CASE("a loop or a blocking call whose function is a coroutine awaits it") {
    std::vector<int> numbers(300);
    const auto add = [&](std::size_t index) -> mr::task<void> {
        co_await mr::yield();
        ++numbers[index];
    };
    const auto add_to = [](const std::size_t& index, int& number) -> mr::task<void> {
        co_await mr::yield();
        number += static_cast<int>(index);
    };
    const auto add_range = [&](std::size_t begin, std::size_t end) -> mr::task<void> {
        for (; begin != end; ++begin) co_await add(begin);
    };
    test::context().block_on(mr::parallel_for(numbers.size(), add));
    test::context().block_on(mr::parallel_for(std::span{numbers}, add_to));
    test::context().block_on(mr::parallel_for_ranges(numbers.size(), 7, add_range));
    for (std::size_t index = 0; index != numbers.size(); ++index)
        REQUIRE(numbers[index] == static_cast<int>(index) + 2);
    CHECK(test::context().block_on(mr::run_blocking([] { return test::value(6); })) == 6);
    CHECK_THROWS_AS(test::context().block_on(mr::parallel_for(5, [](std::size_t) { return test::failing("x"); })),
                    std::runtime_error);
}

TEST_CASE("a combinator takes an awaitable that can be awaited only by name") {
    struct only_named {
        struct awaiter : std::suspend_never {
            int value;
            [[nodiscard]] int await_resume() const noexcept { return value; }
        };
        int value;
        awaiter operator co_await() & noexcept { return {{}, value}; }
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    CHECK(driven.block_on(mr::when_all(only_named{4}, only_named{5})) == std::tuple{4, 5});
}
