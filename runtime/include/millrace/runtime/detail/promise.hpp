#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/scope.hpp>

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <exception>

namespace millrace::detail {

struct promise_base;
struct join_point;

/// Frames come from the current worker's free lists. Any thread may free one, at any time.
MILLRACE_API void* allocate_frame(std::size_t bytes);
MILLRACE_API void free_frame(void* frame, std::size_t bytes) noexcept;

/// Queues a suspended task on its executor, first in, first out. Any thread may call it.
MILLRACE_API void schedule(promise_base& task) noexcept;

/// The same, for the task that is suspending right now: no other worker is woken for it.
MILLRACE_API void reschedule(promise_base& task) noexcept;

/// The handle for await_suspend to return so that `task` runs next. Without optimisation g++ makes
/// each such transfer a call, so a long chain is cut by a trip through the worker's loop.
MILLRACE_API std::coroutine_handle<> transfer(promise_base& task) noexcept;

/// Whether a wait that is already satisfied may go on without suspending. It says no now and then,
/// so that a task whose waits never block still lets others run.
MILLRACE_API bool may_continue_inline() noexcept;

/// Reports to `join` that a child has ended, and gives the handle to run next.
MILLRACE_API std::coroutine_handle<> arrive(join_point& join, promise_base& child) noexcept;

/// What the executor knows of a coroutine. It is also the node that its queues hold.
struct promise_base {
    std::coroutine_handle<> self;
    scope* home = nullptr;
    promise_base* awaiter = nullptr; ///< For a child of when_all or when_any: its next sibling.
    join_point* join = nullptr;      ///< Set on such a child.
    std::size_t arrivals = 1;        ///< This child, and the siblings that ran just before it.
    promise_base* next_queued = nullptr;
    std::exception_ptr failure;

    // NOLINTNEXTLINE(misc-new-delete-overloads): a coroutine frees its frame with the sized form
    static void* operator new(std::size_t bytes) { return allocate_frame(bytes); }
    static void operator delete(void* frame, std::size_t bytes) noexcept { free_frame(frame, bytes); }

    struct final_awaiter {
        [[nodiscard]] bool await_ready() const noexcept { return false; }
        template <std::derived_from<promise_base> Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> ended) const noexcept {
            promise_base& promise = ended.promise();
            return promise.join != nullptr ? arrive(*promise.join, promise) : transfer(*promise.awaiter);
        }
        void await_resume() const noexcept {}
    };

    [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
    [[nodiscard]] final_awaiter final_suspend() const noexcept { return {}; }
    void unhandled_exception() noexcept { failure = std::current_exception(); }

    /// Makes this coroutine continue `parent`'s work, and gives the handle to run next.
    std::coroutine_handle<> run_for(promise_base& parent) noexcept {
        awaiter = &parent;
        home = parent.home;
        return transfer(*this);
    }
};

/// Millrace's awaitables need an executor, so they work inside a task or an async_generator only.
template <class Promise>
concept task_promise = std::derived_from<Promise, promise_base>;

[[noreturn]] MILLRACE_API void throw_awaited_twice();

} // namespace millrace::detail
