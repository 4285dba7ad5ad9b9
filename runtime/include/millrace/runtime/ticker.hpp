#pragma once

#include <millrace/runtime/timer.hpp>

#include <cstddef>

namespace millrace {

/// Ticks once in each period, counted from its construction, so it does not drift. One task may wait at a time.
class MILLRACE_API ticker {
public:
    class [[nodiscard]] next_operation final : public detail::sleep_wait {
    public:
        using value_type = std::size_t;

        explicit next_operation(ticker& ticks) noexcept
            : sleep_wait{detail::time_limit{detail::no_deadline}, "the next tick"}, ticker_{&ticks} {}

        operator task<std::size_t>() && { return detail::to_task(std::move(*this)); }

        template <detail::task_promise Promise>
        bool await_suspend(std::coroutine_handle<Promise> self) {
            prepare(self.promise());
            return sleep_wait::await_suspend(self);
        }
        std::size_t await_resume();

    private:
        void prepare(detail::promise_base& task) noexcept;

        ticker* ticker_;
        detail::promise_base* waiting_task_ = nullptr;
    };

    /// Throws usage_error unless the period is positive.
    explicit ticker(std::chrono::duration<double> period);

    /// Waits for the next tick. If several are already due, it skips all but the latest, and gives how many it skipped.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the ticker must outlive the await.
    /// Cancel:   leaves the tick for the next call, as losing a when_any does.
    /// Throws:   cancelled.
    next_operation next() noexcept { return next_operation{*this}; }

private:
    detail::instant::duration period_;
    detail::instant due_;
    bool follows_an_executor_; ///< False while `due_` comes from the steady clock, which a simulation does not use.
};

} // namespace millrace
