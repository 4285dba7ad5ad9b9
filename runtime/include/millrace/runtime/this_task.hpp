#pragma once

#include <millrace/runtime/task.hpp>

#include <stop_token>

namespace millrace {
namespace detail {

class [[nodiscard]] yield_operation {
public:
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    void await_suspend(std::coroutine_handle<Promise> self) noexcept {
        home_ = self.promise().home;
        reschedule(self.promise());
    }
    void await_resume() const {
        if (home_->stop_requested()) throw cancelled{};
    }

private:
    const scope* home_ = nullptr;
};

/// Gives the awaiting task's scope, without suspending.
class [[nodiscard]] current_scope {
public:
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
