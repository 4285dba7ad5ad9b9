#pragma once

#include <millrace/runtime/arena.hpp>
#include <millrace/runtime/executor.hpp>
#include <millrace/runtime/moved.hpp>

#include <functional>
#include <memory_resource>

namespace millrace {

namespace detail {
struct group_body;
} // namespace detail

/// Jobs that are started one by one and end together. The first to fail cancels the others.
///
/// The group finishes when it has been joined or destroyed and its last job has ended; until then its
/// jobs may add more. Destroying a group that was not joined cancels its jobs but cannot wait for them.
class MILLRACE_API task_group {
public:
    /// On the executor of the calling task.
    explicit task_group(bool reports_survivors = MILLRACE_DEBUG_BUILD)
        : task_group{detail::current_scheduler(), reports_survivors} {}
    /// The executor must outlive every call of spawn().
    explicit task_group(executor& on, bool reports_survivors = MILLRACE_DEBUG_BUILD)
        : task_group{*on.scheduler_, reports_survivors} {}
    task_group(const task_group&) = delete;
    task_group& operator=(const task_group&) = delete;
    ~task_group();

    /// As executor::spawn. Throws usage_error once the group has finished.
    template <awaitable A, spawn_option... Options>
    job<await_result_t<A>> spawn(A work, detail::spawn_site first_option = std::source_location::current(),
                                 const Options&... options) {
        auto started = detail::prepare_job<await_result_t<A>>(first_option, options...);
        auto root = detail::to_task(std::move(work));
        start(*started, detail::task_access::release(root));
        return detail::job_access::make(std::move(started));
    }

    /// Sets the clean-up, which runs exactly once, when the group finishes, after a failure too.
    template <std::invocable CleanUp>
    void on_finish(CleanUp clean_up) {
        detail::refuse_coroutine<std::invoke_result_t<CleanUp&>>();
        set_clean_up([kept = std::make_shared<CleanUp>(std::move(clean_up))] { (*kept)(); });
    }

    /// Memory that all the group's jobs may use at once. It is freed after the clean-up, once the group
    /// has been destroyed. Without NDEBUG it reports what is still allocated then, as scratch_arena does.
    [[nodiscard]] std::pmr::memory_resource& arena() const noexcept;

    void cancel() const noexcept;

    /// Waits for the group to finish. The first call needs no memory.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: every job and the clean-up have ended when the task resumes, so they may refer to the awaiter's
    ///           locals.
    /// Cancel:   passes to the jobs, and still waits for them.
    /// Throws:   the first failure of a job or of the clean-up; cancelled.
    task<void> join() const;

private:
    friend detail::group_body;
    class state;

    task_group(detail::scheduler& owner, bool reports_survivors);
    void start(detail::job_state& job, detail::promise_base& work) const;
    void set_clean_up(std::function<void()> clean_up) const;
    static task<void> join(std::shared_ptr<state> group);

    std::shared_ptr<state> state_;
    mutable task<void> first_join_;
    mutable std::atomic<bool> joined_{false};
};

namespace detail {

/// The part of with_group() that does not depend on its function.
struct MILLRACE_API group_body {
    /// Awaits `body` as if it were one of the group's jobs, and then joins the group.
    static task<void> run(task_group& group, task<void> body);

    template <class Body, class T>
    static task<void> call(Body& body, task_group& group, std::optional<stored_t<T>>& value) {
        if constexpr (std::is_void_v<T>) {
            co_await std::invoke(body, group);
            value.emplace();
        } else {
            auto given = co_await std::invoke(body, group);
            value.emplace(std::move(given));
        }
    }
};

template <class T, class Body>
task<T> run_with_group(Body body, bool reports_survivors) {
    task_group group{reports_survivors};
    std::optional<stored_t<T>> value;
    task<void> whole = group_body::run(group, group_body::call<Body, T>(body, group, value));
    co_await whole;
    if constexpr (!std::is_void_v<T>) co_return std::move(*value);
}

template <class Body>
using group_result_t = await_result_t<std::invoke_result_t<argument_t<Body>&, task_group&>>;

} // namespace detail

/// Awaits `body(group)` and then all the jobs of that group, however `body` ends, and gives the value of `body`.
/// The first failure, of `body` or of a job, cancels all the others.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: every job has ended when the task resumes, so jobs may refer to the awaiter's locals, though not to those
///           of `body`.
/// Cancel:   passes to `body` and to the jobs, and still waits for them.
/// Throws:   the first failure; cancelled.
template <class Body>
    requires awaitable<std::invoke_result_t<detail::argument_t<Body>&, task_group&>>
task<detail::group_result_t<Body>> with_group(Body&& body, bool reports_survivors = MILLRACE_DEBUG_BUILD) {
    return detail::run_with_group<detail::group_result_t<Body>>(detail::accept(std::forward<Body>(body)),
                                                                reports_survivors);
}

} // namespace millrace
