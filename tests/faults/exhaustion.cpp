// Timeouts, joins and groups when every allocation fails from some point on.

#include "runtime/waits.hpp"
#include "support/allocations.hpp"

namespace {

/// Runs `scenario` with the heap exhausted from each of its allocations in turn. It must end with true
/// or a bad_alloc. Each run has a new context, so that no frame comes from a pool.
void exhaust_at_each_allocation(const std::function<mr::task<bool>(int&)>& scenario) {
    const auto backend = GENERATE(mr::backend::automatic, mr::backend::asio);
    std::size_t refusals = 0;
    for (std::size_t at = 0, made = 1; at <= made; ++at) {
        mr::context driven{{.threads = mr::caller_driven, .backend = backend}};
        driven.on_unhandled_error([](const std::exception_ptr& /*a_bad_alloc*/) {});
        int running = 0;
        bool right = true;
        {
            const test::allocations counted{at, test::allocations::from_then_on};
            try {
                right = driven.block_on(scenario(running));
            } catch (const std::bad_alloc&) {
                ++refusals;
            }
            made = counted.count();
        }
        CAPTURE(at);
        REQUIRE(right);
        REQUIRE(running == 0);
    }
    CHECK(refusals >= 3);
}

/// Counts itself as running until it has been cancelled.
mr::task<int> run_until_cancelled(int& running) {
    struct leaving {
        int& count;
        ~leaving() { --count; }
    };
    const leaving counted{++running};
    mr::async_semaphore never{0};
    co_await never.acquire();
    co_return 0;
}

mr::async_generator<int> wait_in_clean_up(int& running) {
    ++running;
    try {
        co_yield 1;
    } catch (...) { // NOLINT(bugprone-empty-catch): the clean-up follows
    }
    --running;
}

} // namespace

TEST_CASE("with no memory left, a timeout gives its value, timed_out or bad_alloc, and loses nothing") {
    exhaust_at_each_allocation([](int& running) -> mr::task<bool> {
        mr::channel<int> values{1};
        co_await values.send(7);
        const auto got = co_await mr::as_result(mr::with_timeout(1h, values.receive()));
        if ((got ? *got : values.try_receive()) != 7) co_return false;
        try {
            co_await mr::with_timeout(0s, mr::with_timeout(1h, run_until_cancelled(running)));
        } catch (const mr::timed_out&) {
            co_return true;
        }
        co_return false;
    });
}

TEST_CASE("channels, locks, sleeps and timeouts allocate nothing, whether they wait or not") {
    mr::channel<int> values{1};
    mr::async_mutex mutex;
    REQUIRE(values.try_send(1));
    const auto count_allocations = [&]() -> mr::task<std::size_t> {
        const test::allocations counted;
        co_await mr::with_timeout(1h, values.receive());
        co_await mr::shield(values.send(2));
        const auto held = co_await mutex.lock();
        co_await mr::with_timeout(1h, mr::sleep_for(100us));
        co_return counted.count();
    };
    // A new executor has no frame in its pool, so one that was made would be counted.
    CHECK(mr::executor{{.threads = mr::caller_driven}}.block_on(count_allocations()) == 0);
}

TEST_CASE("with no memory left, joins, groups and generators still end all their work") {
    exhaust_at_each_allocation([](int& running) -> mr::task<bool> {
        const auto winner = co_await mr::when_any(
            mr::when_all(run_until_cancelled(running), run_until_cancelled(running)), test::value(2));

        auto values = wait_in_clean_up(running);
        co_await values.next();
        co_await values.close();

        mr::task_group group;
        try {
            const auto first = group.spawn(run_until_cancelled(running), mr::writes(running));
            group.spawn(test::value(1), mr::after(first), mr::writes(running),
                        mr::job_name("a name too long to be inline"));
            co_await mr::yield();
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the jobs must be joined all the same
        }
        group.cancel();
        co_await group.join();
        co_return winner.index() == 1;
    });
}
