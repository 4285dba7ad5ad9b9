#pragma once

#include <millrace/runtime/completion.hpp>
#include <millrace/runtime/detail/driver.hpp>
#include <millrace/runtime/spawn.hpp>
#include <millrace/runtime/task_report.hpp>

#include <chrono>
#include <functional>
#include <limits>
#include <memory>

namespace millrace {

/// As a thread count: start no thread. The owner runs the jobs, by block_on or run_for.
inline constexpr std::size_t caller_driven = std::numeric_limits<std::size_t>::max();

struct executor_options {
    /// Zero means as many threads as CPU affinity and the cgroup quota allow.
    std::size_t threads = 0;
    /// How long an idle worker looks for work before it sleeps.
    std::chrono::microseconds spin{50};
    /// The most threads that run_blocking uses at once.
    std::size_t blocking_threads = 16;
    /// A declared access lasts until someone has seen its job end, so a missing `after` is caught in every run.
    bool strict_conflicts = false;
    /// What all the reads and writes may hold together. Zero means 64 MiB for each worker and at least 512 MiB, but at
    /// most a quarter of the memory that the process may use.
    std::size_t memory_bytes = 0;
};

struct executor_counters {
    // Totals since the executor was made.
    std::uint64_t jobs_run = 0; ///< Times that a worker took a task from a queue and ran it.
    std::uint64_t steals = 0;
    std::uint64_t parks = 0;
    std::uint64_t bytes_read = 0; ///< From files and sockets.
    std::uint64_t bytes_written = 0;
    std::chrono::nanoseconds busy_time{}; ///< Of all workers together.

    // How things stand now.
    std::uint64_t live_jobs = 0;
    std::uint64_t queued_normal = 0; ///< Tasks that need only a worker.
    std::uint64_t queued_background = 0;
    std::uint64_t queued_blocking = 0; ///< Calls that wait for a thread of the blocking pool.
    std::uint64_t operations_in_flight = 0;
    std::uint64_t charged_bytes = 0; ///< What reads and writes hold of `memory_bytes`.
    std::uint64_t pooled_bytes = 0;  ///< Kept for reuse: by this executor, and by the pools of the whole process.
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

    /// `spawn(work, options...)` starts `work` as a job. Throws job_conflict. Once shutdown has begun it throws
    /// usage_error, or cancelled if it is called from one of the executor's own tasks.
    template <awaitable A, spawn_option... Options>
    job<await_result_t<A>> spawn(A work, detail::spawn_site first_option = std::source_location::current(),
                                 const Options&... options) {
        return detail::spawn_on(*scheduler_, std::move(work), first_option, options...);
    }

    /// Runs a task, or waits for a job, and gives its value. Throws usage_error on a worker.
    template <awaitable A>
    await_result_t<A> block_on(A work, std::source_location here = std::source_location::current()) {
        const auto state = detail::prepare_job<await_result_t<A>>(here);
        auto root = detail::to_task(std::move(work));
        run_to_end(*state, detail::task_access::release(root));
        return state->value.take();
    }

    /// Caller-driven only: runs jobs until `budget` is spent or none is ready. At least one ready job runs, and no job
    /// is ever interrupted. Returns whether unfinished jobs remain.
    bool run_for(std::chrono::nanoseconds budget);

    /// Cancels every job, waits for them all to end, and joins the threads.
    void shutdown();

    /// Sets what receives an exception that nobody saw. By default it is printed on stderr, with its job's name and the
    /// place where the job was spawned.
    void on_unhandled_error(detail::plain_function<void(std::exception_ptr)> handler);

    /// This overload takes a handler that is also told which job threw.
    template <std::invocable<std::exception_ptr, const job_origin&> Handler>
        requires(!std::invocable<Handler, std::exception_ptr>)
    void on_unhandled_error(Handler handler) {
        set_error_handler(std::move(handler));
    }

    /// What every live job is doing, ordered by id. It waits for no task, and holds the others up only
    /// while it copies. Not for a signal handler.
    [[nodiscard]] std::vector<task_report> dump() const;

    /// Calls `handler`, on a separate thread, once for each time that a task holds a worker for longer than `limit`,
    /// while the task still holds the worker. The handler replaces the previous handler, and a null handler ends the
    /// watch. Unless on_stall is called from a handler, it returns only once the old handler has stopped running.
    void on_stall(std::chrono::duration<double> limit, detail::plain_function<void(const task_report&)> handler);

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
    friend class trace;
    void run_to_end(detail::job_state& job, detail::promise_base& work);
    void set_error_handler(detail::plain_function<void(std::exception_ptr, const job_origin&)> handler);
    [[nodiscard]] bool is_free(const void* object, bool writes) const;

    std::unique_ptr<detail::scheduler> scheduler_;
};

} // namespace millrace
