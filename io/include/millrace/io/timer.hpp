#pragma once

#include <millrace/runtime/result.hpp>
#include <millrace/runtime/when_any.hpp>

#include <chrono>
#include <optional>

namespace millrace {
namespace detail {

template <class T>
task<void> keep_outcome(task<T> work, std::optional<result<T>>& outcome) {
    outcome.emplace(co_await as_result(std::move(work)));
}

} // namespace detail

/// Waits for at least `length` of the steady clock, counted from the await.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Throws:   cancelled.
MILLRACE_API task<void> sleep_for(std::chrono::duration<double> length);

/// Awaits `work`, and cancels it after `limit`. Work that still succeeds, as a read that won the
/// race does, keeps its value.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: `work` has ended by then.
/// Cancel:   passes to `work`.
/// Throws:   timed_out; what `work` threw.
template <awaitable A>
task<await_result_t<A>> with_timeout(std::chrono::duration<double> limit, A work) {
    std::optional<result<await_result_t<A>>> outcome;
    const auto first =
        co_await when_any(sleep_for(limit), detail::keep_outcome(detail::to_task(std::move(work)), outcome));
    try {
        outcome->value();
    } catch (const cancelled&) {
        if (first.index() == 0) throw timed_out{};
        throw;
    }
    if constexpr (!std::is_void_v<await_result_t<A>>) co_return std::move(**outcome);
}

} // namespace millrace
