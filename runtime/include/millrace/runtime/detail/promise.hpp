#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/activity.hpp>
#include <millrace/runtime/detail/scope.hpp>
#include <millrace/runtime/detail/worker_core.hpp>

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <exception>
#include <source_location>

namespace millrace::detail {

struct join_point;

/// What the executor knows of a coroutine. It is also the node that its queues hold.
struct promise_base {
    promise_base() noexcept {} // NOLINT(modernize-use-equals-default): some members stay unset

    scope* home = nullptr;
    promise_base* awaiter = nullptr; ///< For a child of when_all or when_any: its next sibling.
    join_point* join = nullptr;      ///< Set on such a child.
    std::exception_ptr failure;
    std::uint32_t ran_before = 0; ///< The siblings that ran just before this child. This child arrives on their behalf.
    // With their neighbour above, these fill one word, so that one store clears them all.
    std::uint16_t refusals = 0; ///< See note_refused_wait().
    bool forwards = false;      ///< See forwarding().
    bool is_generator = false;
    activity doing;
    std::source_location function; ///< Where the coroutine is defined.
    union {
        std::source_location place; ///< Of its latest co_await, and unset before the first.
    };
    promise_base* next_queued;

    /// A promise lies at a fixed offset in its frame, unless it is over-aligned, which promised_value prevents.
    [[nodiscard]] MILLRACE_HOT std::coroutine_handle<> handle() noexcept {
        return std::coroutine_handle<promise_base>::from_promise(*this);
    }
    [[nodiscard]] bool is_root() const noexcept { return awaiter == nullptr && join == nullptr; }

    /// Makes this coroutine continue `parent`'s work, and gives the handle to run next.
    /// The parent calls end_wait() when it resumes.
    std::coroutine_handle<> run_for(promise_base& parent) noexcept;
    /// Works as run_for() does, for a caller that will queue this coroutine instead of running it.
    MILLRACE_HOT void adopt(promise_base& parent) noexcept {
        awaiter = &parent;
        home = parent.home;
        doing.set(activity::running);
        parent.doing.wait_for(*this);
    }
};

/// Millrace's awaitables need an executor, so they work inside a task or an async_generator only.
template <class Promise>
concept task_promise = std::derived_from<Promise, promise_base>;

/// Queues a suspended task on its executor, first in, first out. Any thread may call it.
MILLRACE_API void schedule(promise_base& task) noexcept;

/// Queues the task that is suspending right now. Unlike schedule(), this wakes no other worker.
MILLRACE_API void reschedule(promise_base& task) noexcept;

/// Queues a task that is about to start, so that other work runs first, and gives the worker a new allowance.
MILLRACE_API void start_after_others(promise_base& task) noexcept;

/// Whether a wait that is over at once may go on without suspending. It says no now and then,
/// so that a task whose waits never block still lets others run.
MILLRACE_API bool may_continue_inline() noexcept;

/// Whether the calling thread is a worker that has no other task, and may expect one from another worker.
MILLRACE_API bool has_time_to_spin() noexcept;

/// The inline half of may_continue_inline(). If this returns false, may_continue_inline() will too.
MILLRACE_HOT bool spend_inline_wait() noexcept {
    worker_core* const self = current_worker();
    if (self == nullptr || self->inline_waits_left == 0) return false;
    --self->inline_waits_left;
    return true;
}

/// Called by a wait that finds `task` cancelled before it has begun. A loop that goes on meeting such waits has
/// swallowed its cancel, and is reported to the executor's error handler, once and with its place.
MILLRACE_API void note_refused_wait(promise_base& task) noexcept;

/// Has the worker's loop resume `task` next.
MILLRACE_API std::coroutine_handle<> transfer_through_loop(promise_base& task) noexcept;

/// The handle for await_suspend to return so that `task` runs next. Where each such transfer may be
/// a call, a long chain is cut by a trip through the worker's loop.
MILLRACE_HOT std::coroutine_handle<> transfer(promise_base& task) noexcept {
    if constexpr (!transfers_are_jumps) {
        worker_core* const self = current_worker();
        if (self == nullptr || ++self->transfers >= worker_core::most_transfers) [[unlikely]]
            return transfer_through_loop(task);
    }
    return task.handle();
}

MILLRACE_HOT std::coroutine_handle<> promise_base::run_for(promise_base& parent) noexcept {
    adopt(parent);
    return transfer(*this);
}

[[noreturn]] MILLRACE_API void throw_awaited_twice();

/// Whether `failure` is a millrace::cancelled.
MILLRACE_API bool is_cancellation(const std::exception_ptr& failure) noexcept;

} // namespace millrace::detail
