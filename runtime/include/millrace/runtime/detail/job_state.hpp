#pragma once

#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/task.hpp>

#include <condition_variable>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

namespace millrace::detail {

class error_sink;
class job_state;

/// One object that a job has declared it reads or writes.
struct access_claim {
    const void* object;
    bool writes;
    std::source_location declared;
};

/// Told when a job of a task_group ends.
class job_observer {
public:
    virtual void job_ended(const std::exception_ptr& failure) noexcept = 0;

protected:
    ~job_observer() = default;
};

/// What the options of spawn add up to.
struct job_settings {
    std::vector<std::shared_ptr<job_state>> dependencies;
    std::vector<access_claim> claims;
    std::optional<priority> level;
    std::stop_token stop;
    std::string name;
    std::stop_token group_stop;
    std::shared_ptr<job_observer> group;
};

/// What the handles of one job share.
class MILLRACE_API job_state {
public:
    job_state() = default;
    job_state(const job_state&) = delete;
    job_state& operator=(const job_state&) = delete;
    ~job_state();

    [[nodiscard]] bool done() const noexcept { return done_.load(std::memory_order_acquire); }
    [[nodiscard]] const atomic<bool>& done_flag() const noexcept { return done_; }
    void cancel() noexcept { scope_.request_stop(); }

    struct is_done {
        const job_state* job;
        bool operator()() const noexcept { return job->done(); }
    };
    wait_operation<is_done> until_done(on_cancel policy = on_cancel::give_up) noexcept {
        return waiters_.until(is_done{this}, wait_line::first, policy);
    }
    void block_until_done();

    /// Once done: throws what the job threw, which then counts as seen.
    void rethrow_failure();
    /// The same for a job's only observer, which then frees the exception. libstdc++ counts an
    /// exception's owners where ThreadSanitizer cannot see it, so a worker doing so would be reported.
    void hand_over_failure();

    job_settings settings;

private:
    friend struct job_runner;
    struct canceller {
        job_state* job;
        void operator()() const noexcept { job->cancel(); }
    };

    scope scope_;
    monitor waiters_;
    std::mutex blocked_mutex_;
    std::condition_variable blocked_;
    std::exception_ptr failure_;
    std::shared_ptr<error_sink> errors_;
    std::optional<std::stop_callback<canceller>> on_stop_;
    std::optional<std::stop_callback<canceller>> on_group_stop_;
    atomic<bool> done_{false};
    std::atomic<bool> seen_{false};
};

template <class T>
struct job_outcome : job_state {
    std::optional<T> value;
    std::atomic<bool> taken{false};

    task<void> store(task<T> work) { value.emplace(co_await work); }

    /// Once done: the value, moved out.
    T take() {
        rethrow_failure();
        if (taken.exchange(true)) throw usage_error{"this job's value cannot be copied, and has been taken already"};
        return std::move(*value);
    }
};

template <>
struct job_outcome<void> : job_state {
    static task<void> store(task<void> work) noexcept { return work; }
    void take() { rethrow_failure(); }
};

MILLRACE_API void start_job(scheduler& owner, const std::shared_ptr<job_state>& job, task<void> work);

/// The executor whose task is running on this thread. Throws usage_error if there is none.
MILLRACE_API scheduler& current_scheduler();

} // namespace millrace::detail
