#pragma once

#include <millrace/runtime/detail/coroutine_promise.hpp>

namespace millrace::detail {

/// The part of an async_generator's promise that does not depend on the type of its values.
///
/// A cancel of next() ends an ordinary generator, as it ends a task. A generator that has awaited allow_pauses is
/// paused instead: its coroutines stay suspended where they are, next() throws cancelled, and the next call of
/// next() goes on from there.
///
/// G1: a generator that did not reach its end never reports an end.
struct MILLRACE_API generator_promise : coroutine_promise {
    generator_promise() noexcept { is_generator = true; }

    /// Runs the generator for `consumer`, or else sets `refused`. Gives the handle to run next.
    std::coroutine_handle<> resume_for(promise_base& consumer, bool holds_value) noexcept;
    /// Runs the generator as resume_for() does, but for close(), which is never refused.
    std::coroutine_handle<> close_for(promise_base& consumer) noexcept;

    /// The first step of a consumer that resumes. It throws unless the consumer may take the value or the end.
    void end_turn(bool holds_value);

    promise_base* paused_at = nullptr;
    bool may_pause = false;
    bool running = false;
    bool closing = false;

private:
    std::coroutine_handle<> enter(promise_base& consumer) noexcept;

    bool refused_ = false;
    bool failure_seen_ = false;
};

/// A generator awaits this to be paused, rather than ended, by a cancel. Only a wait that calls pause_generator pauses
/// it.
class [[nodiscard]] allow_pauses {
public:
    using knows_tasks = void;

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <std::derived_from<generator_promise> Promise>
    [[nodiscard]] bool await_suspend(std::coroutine_handle<Promise> self) const noexcept {
        self.promise().may_pause = true;
        return false;
    }
    void await_resume() const noexcept {}
};

/// Which cancels pause a generator.
enum class pause_on : std::uint8_t {
    any_cancel,
    /// Only a timeout or a race around next() itself pauses the generator. If the whole consumer is cancelled, the
    /// consumer is about to destroy its locals, so a generator whose background work may refer to those locals has to
    /// end.
    cancel_of_next,
};

/// Awaited after a wait has thrown cancelled, having taken nothing. It pauses the generator that the task works
/// for, and ends at the next call of next(), when the wait can be tried again.
///
/// Resumes:  on the worker that calls next().
/// Lifetime: the task may be destroyed, with its generator, while it is paused.
/// Throws:   cancelled, if there is no generator to pause or the generator is being closed.
class MILLRACE_API pause_generator {
public:
    using knows_tasks = void;

    explicit pause_generator(pause_on policy = pause_on::any_cancel) noexcept : policy_{policy} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
        return pause(self.promise());
    }
    void await_resume() const;

private:
    std::coroutine_handle<> pause(promise_base& task) noexcept;

    generator_promise* paused_ = nullptr;
    pause_on policy_;
};

} // namespace millrace::detail
