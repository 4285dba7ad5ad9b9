#pragma once

#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/task.hpp>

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
            void operator()(async_semaphore* permit) const noexcept { permit->release(); }
        };
        explicit guard(async_semaphore& permit) noexcept : held_{&permit} {}

        std::unique_ptr<async_semaphore, releaser> held_;
    };

    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the mutex must outlive the await and the guard.
    /// Cancel:   does not take the lock.
    /// Throws:   cancelled.
    task<guard> lock() {
        co_await permit_.acquire();
        co_return guard{permit_};
    }

    [[nodiscard]] std::optional<guard> try_lock() noexcept {
        if (!permit_.try_acquire()) return std::nullopt;
        return guard{permit_};
    }

private:
    async_semaphore permit_{1};
};

} // namespace millrace
