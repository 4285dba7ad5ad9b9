#pragma once

#include "support/support.hpp"

#include <thread>

namespace test {

/// Ends only by being cancelled, and counts that.
inline mr::task<int> forever(std::atomic<int>& cancels) {
    mr::async_semaphore never{0};
    try {
        co_await never.acquire();
    } catch (const mr::cancelled&) {
        ++cancels;
        throw;
    }
    co_return 0;
}

inline mr::task<int> value(int given) { co_return given; }

inline mr::task<int> failing(const char* message) {
    throw std::runtime_error{message};
    co_return 0;
}

/// Runs a function as a task.
template <std::invocable Function>
mr::task<std::invoke_result_t<Function>> call(Function function) {
    co_return function();
}

/// Runs a caller-driven executor until nothing is ready, so that a test can script a race.
inline void settle(mr::executor& driven) { driven.run_for(1h); }

/// Waits until `holds` has been true once. The limit is only there to fail instead of hanging.
template <std::predicate Condition>
bool eventually(Condition holds) {
    const auto limit = std::chrono::steady_clock::now() + 60s;
    while (!holds()) {
        if (std::chrono::steady_clock::now() >= limit) return false;
        std::this_thread::sleep_for(100us);
    }
    return true;
}

} // namespace test
