#pragma once

#include <millrace/runtime/detail/monitor_alarm.hpp>

#include <chrono>
#include <cstddef>

namespace millrace {

/// Ticks once in each period, counted from its construction, so it does not drift. Where several tasks wait, each tick
/// goes to one of them, which makes it a rate limit.
class MILLRACE_API ticker {
public:
    class MILLRACE_API next_operation final : public detail::waiter {
    public:
        using value_type = std::size_t;

        explicit next_operation(ticker& ticks) noexcept
            : waiter{ticks.monitor_, detail::wait_line::first, detail::on_cancel::give_up}, ticker_{&ticks} {}
        next_operation(next_operation&& other) noexcept : next_operation{*other.ticker_} {}

        operator task<std::size_t>() && { return detail::to_task(std::move(*this)); }

        template <detail::task_promise Promise>
        bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
            alarm_.emplace(ticker_->monitor_, self.promise().home->owner());
            return suspend(self.promise());
        }
        std::size_t await_resume();

    private:
        bool attempt() override;

        ticker* ticker_;
        std::optional<detail::monitor_alarm> alarm_;
        std::size_t skipped_ = 0;
    };

    /// Throws usage_error unless the period is positive.
    explicit ticker(std::chrono::duration<double> period);

    /// Waits for the next tick. If several are already due, it skips all but the latest, and gives how many it skipped.
    /// The operation converts to a task.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the ticker must outlive the await.
    /// Cancel:   leaves the tick for the next call, as losing a when_any does.
    /// Throws:   cancelled.
    [[nodiscard]] next_operation next() noexcept { return next_operation{*this}; }

private:
    detail::monitor monitor_{"the next tick"};
    detail::instant::duration period_;
    detail::instant due_;
};

} // namespace millrace
