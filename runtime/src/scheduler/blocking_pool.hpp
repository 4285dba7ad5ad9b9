#pragma once

#include <millrace/runtime/detail/blocking_work.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace millrace::detail {

/// Threads for calls that block, started as they are needed, up to a limit.
class blocking_pool {
public:
    /// With no threads, a call is made at once or, if it `defers`, by run_queued().
    blocking_pool(std::size_t most_threads, bool defers) noexcept : most_threads_{most_threads}, defers_{defers} {}

    void submit(blocking_work& work);
    bool withdraw(blocking_work& work) noexcept;

    /// Makes the call at `position` in the queue, on this thread.
    void run_queued(std::size_t position) noexcept;

    [[nodiscard]] std::size_t queued() noexcept {
        const std::lock_guard guard{mutex_};
        return queued_;
    }

    /// Joins the threads. No work may be left.
    void stop() noexcept;

private:
    void serve() noexcept;

    std::size_t most_threads_;
    bool defers_;
    std::mutex mutex_;
    std::condition_variable wake_;
    linked_list<blocking_work> queue_;
    std::size_t queued_ = 0;
    std::size_t idle_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

} // namespace millrace::detail
