#pragma once

#include <millrace/runtime/detail/job_state.hpp>
#include <millrace/runtime/task_report.hpp>

namespace millrace::detail {

/// The steps of a job's life. A job has no coroutine of its own: its task is queued as it is.
struct job_runner {
    /// Call this before a worker resumes a task from a queue. Returns false if the task was a job's outermost task and
    /// the job has ended instead.
    static bool admit(promise_base& task) noexcept {
        const std::uintptr_t state = task.doing.word();
        if (state != activity::unstarted && state != activity::ended) return true;
        if (state == activity::unstarted) {
            task.doing.set(activity::running);
            if (!task.is_root() || may_start(job_of(task))) return true;
        }
        finish(job_of(task));
        return false;
    }

    static job_state& job_of(const promise_base& task) noexcept { return static_cast<job_state&>(task.home->job()); }
    /// The origin lacks the job's name if there is no memory to copy it.
    static job_origin origin_of(const job_state& job) noexcept;

    static void enrol(job_state& job);
    static void queue_after_dependencies(job_state& job) noexcept;
    static bool may_start(job_state& job) noexcept;
    static void finish(job_state& job) noexcept;

private:
    static void claim_accesses(job_state& job);
    static void meet_dependency(job_state& job) noexcept;
    static void keep_result(job_state& job) noexcept;
};

} // namespace millrace::detail
