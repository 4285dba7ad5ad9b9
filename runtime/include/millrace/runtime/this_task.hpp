#pragma once

#include <millrace/runtime/task.hpp>

#include <stop_token>

namespace millrace {
namespace detail {

class [[nodiscard]] yield_operation {
public:
    using knows_tasks = void;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    void await_suspend(std::coroutine_handle<Promise> self) noexcept {
        task_ = &self.promise();
        task_->doing.set(activity::yielding);
        reschedule(self.promise());
    }
    void await_resume() const {
        task_->doing.end_wait();
        if (!task_->home->stop_requested()) return;
        note_refused_wait(*task_);
        throw cancelled{};
    }

private:
    promise_base* task_ = nullptr;
};

/// Gives the awaiting task's scope, without suspending.
class [[nodiscard]] current_scope {
public:
    using knows_tasks = void;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
        home_ = self.promise().home;
        return false;
    }
    [[nodiscard]] scope& await_resume() const noexcept { return *home_; }

private:
    scope* home_ = nullptr;
};

struct [[nodiscard]] stop_token_operation : current_scope {
    [[nodiscard]] std::stop_token await_resume() const { return current_scope::await_resume().token(); }
};

/// How many workers an executor has, and which of them the calling thread is.
MILLRACE_API std::size_t worker_count(const scheduler& owner) noexcept;
MILLRACE_API std::size_t worker_index() noexcept;

/// The id of the job that the calling thread is running, or zero.
MILLRACE_API std::uint64_t running_job_id() noexcept;

} // namespace detail

/// Lets the work that is already waiting run first.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Throws:   cancelled, so a long computation that yields can be stopped.
inline detail::yield_operation yield() noexcept { return {}; }

/// Gives the awaiting task's stop token, without suspending. A std::stop_callback on it runs on
/// the thread that cancels, under a lock: it may signal, but must not resume a task itself.
inline detail::stop_token_operation get_stop_token() noexcept { return {}; }

} // namespace millrace
