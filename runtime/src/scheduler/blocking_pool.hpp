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
    explicit blocking_pool(std::size_t most_threads) noexcept : most_threads_{most_threads} {}

    void submit(blocking_work& work);
    bool withdraw(blocking_work& work) noexcept;

    [[nodiscard]] std::size_t queued() noexcept {
        const std::lock_guard guard{mutex_};
        return queued_;
    }

    /// Joins the threads. No work may be left.
    void stop() noexcept;

private:
    void serve() noexcept;

    std::size_t most_threads_;
    std::mutex mutex_;
    std::condition_variable wake_;
    linked_list<blocking_work> queue_;
    std::size_t queued_ = 0;
    std::size_t idle_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

} // namespace millrace::detail
