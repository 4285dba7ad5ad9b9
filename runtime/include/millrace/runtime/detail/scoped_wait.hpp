#pragma once

#include <millrace/runtime/task.hpp>

namespace millrace::detail {

/// One of Millrace's own awaiters, which needs no coroutine round it to be awaited.
template <class A>
concept own_awaiter = requires(A& awaiter) {
    typename A::knows_tasks;
    awaiter.await_ready();
};

/// The awaiter through which a combinator awaits `work`: `work` itself, or the awaiter of a task that wraps `work`.
template <awaitable A>
auto own_awaiter_for(A work) {
    if constexpr (own_awaiter<A>) {
        return work;
    } else {
        return to_task(std::move(work)).operator co_await();
    }
}

/// What a scoped_wait puts round its work. enter() gives the scope that the work runs in, and leave() follows
/// once the work has ended. explain_cancel() may replace the `cancelled` that the work threw.
template <class E>
concept enclosure = std::move_constructible<E> && requires(E& round, scope& outer) {
    { round.enter(outer) } -> std::same_as<scope&>;
    { round.leave() } noexcept;
    round.explain_cancel(outer);
};

/// Awaits `Work` in a scope of its own: the one mechanism under timeouts, shields, `until` and task-local values.
///
/// The awaiting task moves into that scope for the length of the await. So this needs no frame and no fork, and
/// the work keeps its standing in a when_any.
template <enclosure Enclosure, awaitable Work>
class [[nodiscard]] scoped_wait {
public:
    using value_type = await_result_t<Work>;
    using knows_tasks = void;

    template <class Setting>
    scoped_wait(Setting setting, Work work) : enclosure_{std::move(setting)}, work_{own_awaiter_for(std::move(work))} {}

    operator task<value_type>() && { return to_task(std::move(*this)); }

    [[nodiscard]] MILLRACE_HOT bool await_ready() {
        if (task_ != nullptr) throw_awaited_twice();
        return work_.await_ready();
    }

    template <task_promise Promise>
    MILLRACE_HOT auto await_suspend(std::coroutine_handle<Promise> self) {
        outer_ = self.promise().home;
        self.promise().home = &enclosure_.enter(*outer_);
        task_ = &self.promise();
        task_->home->wrap_wait_of(*task_);
        try {
            if constexpr (requires { work_.start_fairly(self.promise()); }) {
                return work_.start_fairly(self.promise());
            } else {
                return work_.await_suspend(self);
            }
        } catch (...) {
            leave();
            throw;
        }
    }

    MILLRACE_HOT value_type await_resume() {
        if (task_ == nullptr) return work_.await_resume();
        const leaving afterwards{*this};
        try {
            return work_.await_resume();
        } catch (const cancelled&) {
            enclosure_.explain_cancel(*outer_);
            throw;
        }
    }

private:
    struct leaving {
        scoped_wait& wait;
        MILLRACE_HOT ~leaving() { wait.leave(); }
    };

    MILLRACE_HOT void leave() noexcept {
        task_->home = outer_;
        enclosure_.leave();
    }

    Enclosure enclosure_;
    decltype(own_awaiter_for(std::declval<Work>())) work_;
    promise_base* task_ = nullptr;
    scope* outer_ = nullptr;
};

} // namespace millrace::detail
