#pragma once

#include <millrace/runtime/detail/permit_pool.hpp>

namespace millrace {

/// A lock that a task may hold across a suspension. Waiters are served in order.
class async_mutex {
public:
    /// Holds the lock until it is destroyed or unlock() is called, on any thread.
    class [[nodiscard]] guard : private detail::permit_guard {
    public:
        explicit guard(detail::permit_pool::share taken) noexcept : permit_guard{taken} {}
        void unlock() noexcept { give_back(); }

    private:
        friend class async_condition;
    };
    using lock_operation = detail::wait_operation<detail::permit_pool::taking<guard>>;

    /// Gives a guard. The operation converts to a task<guard>.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the mutex must outlive the await and the guard.
    /// Cancel:   does not take the lock.
    /// Throws:   cancelled.
    lock_operation lock() noexcept { return permit_.wait_for<guard>(1, true); }

    [[nodiscard]] std::optional<guard> try_lock() noexcept { return permit_.try_guard<guard>(1, true); }

private:
    detail::permit_pool permit_{1, "a lock"};
};

} // namespace millrace
