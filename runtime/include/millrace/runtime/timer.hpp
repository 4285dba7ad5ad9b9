#pragma once

#include <millrace/runtime/detail/deadline_scope.hpp>
#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/detail/scoped_wait.hpp>

#include <chrono>

namespace millrace {
namespace detail {

class MILLRACE_API sleep_operation final : public external_wait, private timer_entry {
public:
    using value_type = void;

    explicit sleep_operation(time_limit limit) noexcept : limit_{limit} {}
    sleep_operation(sleep_operation&& not_started) noexcept : sleep_operation{not_started.limit_} {}

    operator task<void>() && { return to_task(std::move(*this)); }

    void await_resume();

private:
    void begin() override;
    void abort() noexcept override;

    time_limit limit_;
    bool withdrawn_ = false;
};

} // namespace detail

/// The time on the clock of the calling task's executor, which is the steady clock unless that is a
/// simulation. Outside a task it is the time of the calling thread's simulation, if there is one.
[[nodiscard]] MILLRACE_API std::chrono::steady_clock::time_point now() noexcept;

/// Waits for at least `length`, counted from the await. The operation converts to a task<void>.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: it refers to nothing.
/// Cancel:   ends the wait at once.
/// Throws:   cancelled.
[[nodiscard]] inline detail::sleep_operation sleep_for(std::chrono::duration<double> length) noexcept {
    return detail::sleep_operation{detail::time_limit{length}};
}

/// As sleep_for, until now() has reached `deadline`.
[[nodiscard]] inline detail::sleep_operation sleep_until(std::chrono::steady_clock::time_point deadline) noexcept {
    return detail::sleep_operation{detail::time_limit{deadline}};
}

/// Awaits `work`, and cancels it after `limit`. Work that is ready at once never times out. Work that still
/// succeeds, as a read that won the race does, keeps its value. The operation converts to a task.
///
/// Resumes:  where `work` would.
/// Lifetime: `work` has ended when the task resumes.
/// Cancel:   passes to `work`.
/// Throws:   timed_out; what `work` threw.
template <awaitable A>
detail::scoped_wait<detail::deadline_scope, A> with_timeout(std::chrono::duration<double> limit, A work) {
    return {detail::time_limit{limit}, std::move(work)};
}

/// As with_timeout, until now() has reached `deadline`.
template <awaitable A>
detail::scoped_wait<detail::deadline_scope, A> with_deadline(std::chrono::steady_clock::time_point deadline, A work) {
    return {detail::time_limit{deadline}, std::move(work)};
}

} // namespace millrace
