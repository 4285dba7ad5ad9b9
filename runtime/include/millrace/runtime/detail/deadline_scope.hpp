#pragma once

#include <millrace/runtime/detail/scope.hpp>
#include <millrace/runtime/detail/timer_entry.hpp>

namespace millrace::detail {

/// A scope that stops at a deadline.
///
/// Most work under a timeout is ready at once, and reading the exact time would cost more than that work. So the
/// timer starts only when the work first waits, yields or takes its stop token, or is found to have been computing.
class MILLRACE_API deadline_scope : public scope, private timer_entry {
public:
    explicit deadline_scope(time_limit limit) noexcept : scope{with_deadline{}}, limit_{limit} {}
    deadline_scope(deadline_scope&& not_entered) noexcept : deadline_scope{not_entered.limit_} {}

    scope& enter(scope& outer) noexcept;
    MILLRACE_HOT void leave() noexcept {
        if (started_.load(std::memory_order_relaxed)) stop_timer();
        close();
    }
    /// Throws timed_out if the deadline, and nothing outside, stopped the work.
    void explain_cancel(const scope& outer) const;

    /// Only the first call counts.
    void start_timer() noexcept;
    /// The work has asked whether it should stop.
    void note_poll() noexcept;

private:
    void stop_timer() noexcept;

    time_limit limit_;
    instant entered_; ///< On the rough clock.
    std::atomic<bool> polled_{false};
    atomic<bool> started_{false};
    atomic<bool> expired_{false};
    atomic<bool> expiry_handled_{false};
};

} // namespace millrace::detail
