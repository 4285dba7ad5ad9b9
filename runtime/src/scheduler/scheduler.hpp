#pragma once

#include "diagnostics/debugger.hpp"
#include "diagnostics/stall_watch.hpp"
#include "jobs/access_table.hpp"
#include "jobs/job_registry.hpp"
#include "memory/memory_budget.hpp"
#include "scheduler/blocking_pool.hpp"
#include "scheduler/frame_depot.hpp"
#include "scheduler/idle_set.hpp"
#include "scheduler/injector.hpp"
#include "scheduler/worker.hpp"
#include "time/timekeeper.hpp"

#include <millrace/runtime/executor.hpp>

#include <condition_variable>
#include <memory>
#include <thread>
#include <vector>

namespace millrace::detail {

/// The inside of an executor: what its workers share, and their life cycle.
class scheduler {
public:
    scheduler(const executor_options& options, std::unique_ptr<driver> io);
    scheduler(const scheduler&) = delete;
    scheduler& operator=(const scheduler&) = delete;
    ~scheduler();

    [[nodiscard]] driver& io() const noexcept { return *driver_; }
    [[nodiscard]] simulator* simulated() const noexcept { return worker_at(0).simulated; }
    idle_set& idle() noexcept { return idle_; }
    timekeeper& time() noexcept { return time_; }
    injector& injected(priority level) noexcept { return injected_[static_cast<std::size_t>(level)]; }
    job_registry& jobs() noexcept { return jobs_; }
    frame_depot& spare_frames() noexcept { return spare_frames_; }
    stall_watch& stalls() noexcept { return stalls_; }
    access_table& accesses() noexcept { return accesses_; }
    blocking_pool& blocking() noexcept { return blocking_; }
    [[nodiscard]] const std::shared_ptr<error_sink>& errors() const noexcept { return errors_; }
    [[nodiscard]] const std::shared_ptr<memory_budget>& memory() const noexcept { return memory_; }
    [[nodiscard]] std::size_t worker_count() const noexcept { return workers_.size(); }
    [[nodiscard]] worker& worker_at(std::size_t index) const noexcept { return *workers_[index]; }
    [[nodiscard]] std::chrono::microseconds spin_time() const noexcept { return spin_; }
    [[nodiscard]] bool has_queued_work() const noexcept;
    /// For a worker that has counted itself asleep. Unlike has_queued_work(), it misses no hidden fork.
    [[nodiscard]] bool may_have_work() const noexcept;

    /// Whether thieves could get at hidden forks. After enough calls, the fence that thieves need is prepared, where
    /// the system allows.
    bool may_hide_forks() noexcept;

    /// Queues a task from a thread that is not one of these workers.
    void inject(promise_base& task) noexcept;

    /// Shutdown waits for this call from every job in jobs().
    void end_job(job_state& job) noexcept;

    /// Starts `job`, and returns when it is done. Takes `work` over, even if it throws.
    void block_on(job_state& job, promise_base& work);
    bool run_for(std::chrono::nanoseconds budget);
    void shut_down();

private:
    class driving;

    // In simulated.cpp.
    bool simulate_until(const atomic<bool>& finished) noexcept;
    [[noreturn]] void throw_deadlock();

    void stop_threads() noexcept;
    void mark_drained() noexcept;

    std::unique_ptr<driver> driver_;
    idle_set idle_;
    timekeeper time_;
    std::array<injector, 2> injected_;
    std::vector<std::unique_ptr<worker>> workers_;
    std::chrono::microseconds spin_;
    bool caller_driven_;
    atomic<bool> drained_{false}; ///< Shutdown has begun and the last job has ended.

    job_registry jobs_;
    alignas(cache_line_bytes) frame_depot spare_frames_;
    alignas(cache_line_bytes) atomic<std::size_t> visitors_{
        0}; ///< Threads inside inject(), which the destructor waits for.
    std::atomic<unsigned> wishes_to_hide_{0};
    blocking_work fence_preparation_{};
    std::atomic<bool> driven_{false};
    std::mutex shutdown_mutex_;
    std::shared_ptr<error_sink> errors_;
    std::shared_ptr<memory_budget> memory_;
    access_table accesses_;
    blocking_pool blocking_;
    stall_watch stalls_{*this};
    debugger_entry listed_{*this};
    std::vector<worker_thread> threads_;
};

/// The number of workers that `options` asks for: at least one.
std::size_t resolve_worker_count(const executor_options& options);

} // namespace millrace::detail
