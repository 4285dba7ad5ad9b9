#pragma once

#include <millrace/runtime/detail/monitor.hpp>

#include <cstddef>

namespace millrace {

/// Counts permits. Waiting suspends the task, never the worker, and waiters are served in order.
class async_semaphore {
    struct take_permit {
        async_semaphore* semaphore;
        bool operator()() const noexcept {
            if (semaphore->permits_ == 0) return false;
            --semaphore->permits_;
            return true;
        }
    };

public:
    using acquire_operation = detail::wait_operation<take_permit>;

    explicit async_semaphore(std::size_t permits) noexcept : permits_{permits} {}

    /// Takes one permit.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the semaphore must outlive the await.
    /// Cancel:   takes no permit.
    /// Throws:   cancelled.
    acquire_operation acquire() noexcept { return monitor_.until(take_permit{this}); }

    [[nodiscard]] bool try_acquire() noexcept {
        const detail::monitor::guard lock{monitor_};
        return take_permit{this}();
    }

    /// Adds permits. Any thread may call it.
    void release(std::size_t permits = 1) noexcept {
        const detail::monitor::guard lock{monitor_};
        permits_ += permits;
    }

private:
    detail::monitor monitor_{"a semaphore's permit"};
    std::size_t permits_;
};

} // namespace millrace
