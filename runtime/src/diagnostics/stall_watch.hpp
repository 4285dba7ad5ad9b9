#pragma once

#include <millrace/runtime/task_report.hpp>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace millrace::detail {

class scheduler;

/// Finds tasks that hold a worker for long, by looking at each worker's count of turns now and then. The watch costs
/// the workers nothing.
class stall_watch {
public:
    using handler = std::function<void(const task_report&)>;

    explicit stall_watch(scheduler& owner) noexcept : owner_{owner} {}

    /// Starts the thread if need be, and waits for a running call of the old handler, unless that is the caller.
    void replace(std::chrono::duration<double> limit, handler on_stall);
    /// Joins the thread.
    void stop() noexcept;

private:
    using clock = std::chrono::steady_clock;
    struct sample {
        std::uint64_t turn = 0;
        std::uint64_t job = 0;
        clock::time_point since;
        bool reported = false;
    };

    void watch(std::vector<sample> samples) noexcept;
    /// Stops early if the handler throws, and returns the exception.
    std::exception_ptr look(std::vector<sample>& samples, clock::duration limit, const handler& on_stall) noexcept;

    scheduler& owner_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::shared_ptr<const handler> handler_;
    clock::duration limit_{};
    bool stopping_ = false;
    bool replaced_ = false; ///< Since the thread last read the handler and the limit.
    std::uint64_t looks_begun_ = 0;
    std::uint64_t looks_ended_ = 0;
    std::thread::id watcher_;
    std::thread thread_;
};

} // namespace millrace::detail
