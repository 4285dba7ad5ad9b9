#pragma once

#include <millrace/runtime/detail/permit_pool.hpp>

namespace millrace {

/// A lock that either one writer or any number of readers may hold, across a suspension too. Waiters are served in
/// order, so neither kind starves, and a reader that takes the lock twice can deadlock with a writer that came in
/// between.
///
/// For lock and lock_shared, whose operations convert to a task<guard>:
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the mutex must outlive the await and the guard.
/// Cancel:   does not take the lock.
/// Throws:   cancelled.
class async_shared_mutex {
public:
    /// Holds the lock until it is destroyed or unlock() is called, on any thread.
    class [[nodiscard]] guard : private detail::permit_guard {
    public:
        explicit guard(detail::permit_pool::share taken) noexcept : permit_guard{taken} {}
        void unlock() noexcept { give_back(); }
    };
    using lock_operation = detail::wait_operation<detail::permit_pool::taking<guard>>;

    lock_operation lock() noexcept { return permits_.wait_for<guard>(all, true); }
    lock_operation lock_shared() noexcept { return permits_.wait_for<guard>(1, false); }

    [[nodiscard]] std::optional<guard> try_lock() noexcept { return permits_.try_guard<guard>(all, true); }
    [[nodiscard]] std::optional<guard> try_lock_shared() noexcept { return permits_.try_guard<guard>(1, false); }

private:
    static constexpr std::uint64_t all = detail::permit_pool::most;

    detail::permit_pool permits_{all, "a shared lock"};
};

} // namespace millrace
