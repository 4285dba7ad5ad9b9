#pragma once

#include <millrace/runtime/detail/driver.hpp>
#include <millrace/runtime/spawn.hpp>

#include <chrono>
#include <functional>
#include <limits>
#include <memory>

namespace millrace {

/// As a thread count: start no thread. The owner runs the jobs, by block_on or run_for.
inline constexpr std::size_t caller_driven = std::numeric_limits<std::size_t>::max();

struct executor_options {
    /// Zero: as many as CPU affinity and the cgroup quota allow.
    std::size_t threads = 0;
    /// How long an idle worker looks for work before it sleeps.
    std::chrono::microseconds spin{50};
    /// The most threads that run_blocking uses at once.
    std::size_t blocking_threads = 16;
};

/// Totals since the executor was made.
struct executor_counters {
    std::uint64_t jobs_run = 0; ///< Times that a worker took a task from a queue and ran it.
    std::uint64_t steals = 0;
    std::uint64_t parks = 0;
};

/// A work-stealing pool that runs tasks. Any thread may call its members.
class MILLRACE_API executor {
public:
    executor();
    explicit executor(executor_options options);
    executor(const executor&) = delete;
    executor& operator=(const executor&) = delete;
    /// Calls shutdown().
    ~executor();

    /// Starts `work` as a job. Throws job_conflict. Once shutdown has begun it throws usage_error,
    /// or cancelled in one of its own tasks.
    template <awaitable A, spawn_option... Options>
    job<await_result_t<A>> spawn(A work, const Options&... options) {
        return detail::spawn_on(*scheduler_, std::move(work), options...);
    }

    /// Runs a task, or waits for a job, and gives its value. Throws usage_error on a worker.
    template <awaitable A>
    await_result_t<A> block_on(A work) {
        auto state = detail::prepare_job<await_result_t<A>>();
        run_to_end(state, state->store(detail::to_task(std::move(work))));
        return state->take();
    }

    /// Caller-driven only: runs jobs until `budget` is spent or none is ready. It runs at least one
    /// that is ready, and never interrupts one. Returns whether unfinished jobs remain.
    bool run_for(std::chrono::nanoseconds budget);

    /// Cancels every job, waits for them all to end, and joins the threads.
    void shutdown();

    /// Sets what receives an exception that nobody saw. By default it is printed on stderr.
    void on_unhandled_error(std::function<void(std::exception_ptr)> handler);

    /// The number of workers. A caller-driven executor has one.
    [[nodiscard]] std::size_t thread_count() const noexcept;
    [[nodiscard]] executor_counters counters() const noexcept;

    /// Whether no unfinished job has declared that it writes `object`.
    template <class T>
        requires std::is_object_v<T>
    [[nodiscard]] bool safe_to_read(const T& object) const {
        return is_free(std::addressof(object), false);
    }

    /// Whether no unfinished job has declared that it reads or writes `object`.
    template <class T>
        requires std::is_object_v<T>
    [[nodiscard]] bool safe_to_write(const T& object) const {
        return is_free(std::addressof(object), true);
    }

protected:
    /// `make_driver` is given the number of workers.
    executor(executor_options options, const std::function<std::unique_ptr<detail::driver>(std::size_t)>& make_driver);

private:
    friend class task_group;
    void run_to_end(const std::shared_ptr<detail::job_state>& job, task<void> work);
    [[nodiscard]] bool is_free(const void* object, bool writes) const;

    std::unique_ptr<detail::scheduler> scheduler_;
};

} // namespace millrace
