#pragma once

#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/this_task.hpp>

#include <memory>
#include <optional>

namespace millrace {

/// A lock that a task may hold across a suspension. Waiters are served in order.
class async_mutex {
public:
    /// Holds the lock until it is destroyed or unlock() is called, on any thread.
    class [[nodiscard]] guard {
    public:
        void unlock() noexcept { held_.reset(); }

    private:
        friend async_mutex;
        struct releaser {
            void operator()(async_mutex* mutex) const noexcept { mutex->release(); }
        };
        explicit guard(async_mutex& mutex) noexcept : held_{&mutex} {}

        std::unique_ptr<async_mutex, releaser> held_;
    };

    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the mutex must outlive the await and the guard.
    /// Cancel:   does not take the lock.
    /// Throws:   cancelled.
    task<guard> lock() { return detail::forwarding(wait_for_lock()); }

    [[nodiscard]] std::optional<guard> try_lock() noexcept {
        const detail::monitor::guard lock{monitor_};
        if (!take_for(detail::running_job_id())) return std::nullopt;
        return guard{*this};
    }

private:
    task<guard> wait_for_lock() {
        const std::uint64_t job = detail::running_job_id();
        co_await monitor_.until([this, job] { return take_for(job); });
        co_return guard{*this};
    }

    bool take_for(std::uint64_t job) noexcept {
        if (std::exchange(locked_, true)) return false;
        holder_.store(job, std::memory_order_relaxed);
        return true;
    }

    void release() noexcept {
        const detail::monitor::guard lock{monitor_};
        locked_ = false;
        holder_.store(0, std::memory_order_relaxed);
    }

    std::atomic<std::uint64_t> holder_{0}; ///< The job that took the lock, for dumps.
    detail::monitor monitor_{"a lock", nullptr, &holder_};
    bool locked_ = false;
};

} // namespace millrace
