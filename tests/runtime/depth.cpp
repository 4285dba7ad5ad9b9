// Chains of scopes, far deeper than a stack could follow, and scopes that outlive their awaiters.

#include "runtime/waits.hpp"

#include <pthread.h>

namespace {

mr::task<void> nest_joins(int depth, bool yields, std::atomic<int>& cancels) {
    if (yields) co_await mr::yield();
    if (depth == 0) co_await test::forever(cancels);
    if (depth != 0) co_await mr::when_all(nest_joins(depth - 1, yields, cancels));
}

mr::task<void> nest_groups(int depth, std::atomic<int>& cancels) {
    mr::task_group group;
    if (depth == 0) {
        group.spawn(test::forever(cancels));
    } else {
        group.spawn(nest_groups(depth - 1, cancels));
    }
    co_await group.join();
}

/// A stack on which a few thousand calls do not fit.
void on_a_small_stack(std::function<void()> body) {
    pthread_attr_t small{};
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, std::size_t{1} << 20U);
    pthread_t thread{};
    const auto run = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &small, run, &body) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
}

mr::task<void> wait_for_permit(mr::async_semaphore& permits) { co_await permits.acquire(); }

mr::async_generator<std::tuple<std::monostate>> joins_across_yields(mr::async_semaphore& permits) {
    for (;;) co_yield co_await mr::when_all(wait_for_permit(permits));
}

} // namespace

TEST_CASE("a wait and a cancel at the bottom of a deep chain use no stack") {
    const int kind = GENERATE(0, 1, 2);
    CAPTURE(kind);
    std::atomic<int> cancels{0};
    std::size_t frames = 0;
    on_a_small_stack([&] {
        constexpr int depth = 15'000;
        mr::executor driven{{.threads = mr::caller_driven}};
        const auto job = driven.spawn(kind == 2 ? nest_groups(depth, cancels) : nest_joins(depth, kind == 1, cancels));
        test::settle(driven);
        for (const mr::task_report& each : driven.dump()) frames += each.awaits.size();
        job.cancel();
        test::settle(driven);
    });
    CHECK(cancels == 1);
    CHECK(frames > 15'000);
}

TEST_CASE("a join that lives across a co_yield lets go of the consumer that made it") {
    mr::async_semaphore permits{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    auto values = joins_across_yields(permits);
    for (int turn = 0; turn != 3; ++turn) {
        // The consumer's scope is destroyed with its job. The next consumer's stands at the same address.
        const auto consumer = driven.spawn(mr::when_all(values.next()));
        test::settle(driven);
        permits.release();
        REQUIRE(std::get<0>(driven.block_on(consumer)).has_value());
    }
    const auto cancelled = driven.spawn(mr::when_all(values.next()));
    test::settle(driven);
    cancelled.cancel();
    test::settle(driven);
    CHECK(cancelled.done());
}
