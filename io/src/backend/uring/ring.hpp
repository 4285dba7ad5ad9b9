#pragma once

#include <millrace/io/detail/operation.hpp>

#include <atomic>
#include <mutex>

#include <liburing.h>

namespace millrace::detail {

/// One worker's io_uring. Any thread may reap it or cancel on it, under its lock. Operations are
/// staged without the lock, which is taken once for each batch.
///
/// The ring has no task-run flags: with them, a completion would wait for the owner's current job.
class alignas(64) ring {
public:
    /// Throws io_error where io_uring is refused.
    explicit ring(unsigned entries);
    ring(const ring&) = delete;
    ring& operator=(const ring&) = delete;
    ~ring() { io_uring_queue_exit(&ring_); }

    [[nodiscard]] int descriptor() const noexcept { return ring_.ring_fd; }

    void start(io_operation& operation) noexcept;
    void cancel(io_operation& operation) noexcept;

    /// Finishes what has completed and, with `flush`, submits what was held back.
    void poll(bool flush) noexcept;
    /// Returns once whoever holds the ring has let go of it.
    void wait_for_holder() noexcept { const std::lock_guard guard{mutex_}; }

private:
    [[nodiscard]] bool has_completions() const noexcept;
    io_uring_sqe& next_entry() noexcept;
    void submit() noexcept;
    void submit_staged() noexcept;
    void reap() noexcept;
    /// Deals with what reap() could not finish, and unlocks.
    void settle(std::unique_lock<std::mutex> lock) noexcept;

    io_uring ring_{};
    std::mutex mutex_;
    std::atomic<blocking_work*> staged_{nullptr}; ///< Newest first.
    linked_list<blocking_work> retries_;
    linked_list<blocking_work> stranded_;
};

} // namespace millrace::detail
