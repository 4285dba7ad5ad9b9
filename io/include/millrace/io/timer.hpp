#pragma once

#include <millrace/runtime/result.hpp>
#include <millrace/runtime/when_any.hpp>

#include <chrono>
#include <optional>

namespace millrace {
namespace detail {

/// Gives true once `limit` has passed since this call, or false if it was cancelled before it began to wait.
MILLRACE_API task<bool> expire_after(std::chrono::duration<double> limit);

/// The work's own outcome counts, whichever ended first: what it has taken is never dropped.
struct gather_timed {
    static constexpr bool race = true;

    template <class T>
    static T gather(std::tuple<task<T>, task<bool>>& tasks, const join_point& join) {
        value_promise<T>& work = task_access::known_promise(std::get<0>(tasks));
        value_promise<bool>& timer = task_access::known_promise(std::get<1>(tasks));
        const bool timer_won = join.first.load(std::memory_order_relaxed) == &timer;
        if (work.failure && timer_won && is_cancellation(work.failure) && timer.take()) throw timed_out{};
        return work.take();
    }
};

template <class T>
task<T> run_timed(std::chrono::duration<double> limit, task<T> work) {
    join_operation<std::tuple<task<T>, task<bool>>, gather_timed> race{std::in_place, std::move(work),
                                                                       expire_after(limit)};
    co_return co_await race;
}

} // namespace detail

/// Waits for at least `length` of the steady clock, counted from the await.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Throws:   cancelled.
MILLRACE_API task<void> sleep_for(std::chrono::duration<double> length);

/// Awaits `work`, and cancels it after `limit`. Work that is ready at once never times out. Work that
/// still succeeds, as a read that won the race does, keeps its value, whoever cancelled it.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: `work` has ended by then.
/// Cancel:   passes to `work`.
/// Throws:   timed_out; what `work` threw.
template <awaitable A>
task<await_result_t<A>> with_timeout(std::chrono::duration<double> limit, A work) {
    return detail::forwarding(detail::run_timed(limit, detail::to_task(std::move(work))));
}

} // namespace millrace
