#pragma once

#include <millrace/runtime/detail/permit_pool.hpp>

#include <cstddef>

namespace millrace {

/// Counts permits. Waiting suspends the task, never the worker, and waiters are served in order.
///
/// For acquire and permit, whose operations convert to tasks:
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the semaphore must outlive the await and the guard.
/// Cancel:   takes no permit.
/// Throws:   cancelled.
class async_semaphore {
public:
    /// Holds one permit until it is destroyed or release() is called, on any thread.
    class [[nodiscard]] guard : private detail::permit_guard {
    public:
        explicit guard(detail::permit_pool::share taken) noexcept : permit_guard{taken} {}
        void release() noexcept { give_back(); }
    };
    using acquire_operation = detail::wait_operation<detail::permit_pool::taking<void>>;
    using permit_operation = detail::wait_operation<detail::permit_pool::taking<guard>>;

    explicit async_semaphore(std::size_t permits) noexcept : permits_{permits, "a semaphore's permit"} {}

    /// Takes one permit, which only release() gives back.
    acquire_operation acquire() noexcept { return permits_.wait_for<void>(1, false); }

    /// Takes one permit, and gives a guard for it.
    permit_operation permit() noexcept { return permits_.wait_for<guard>(1, false); }

    [[nodiscard]] bool try_acquire() noexcept { return permits_.try_take(1); }

    /// Adds permits. Any thread may call it.
    void release(std::size_t permits = 1) noexcept { permits_.give(permits, false); }

private:
    detail::permit_pool permits_;
};

} // namespace millrace
