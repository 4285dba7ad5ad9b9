#pragma once

#include <millrace/runtime/detail/gated_word.hpp>
#include <millrace/runtime/task.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace millrace::detail {

class monitor;

/// The line in which a waiter stands. In the two ordered lines only the front waiter is tried; in `any`, every waiter
/// is.
enum class wait_line : std::uint8_t { first, second, any };

/// A task that waits at a monitor until its attempt() succeeds.
class MILLRACE_API waiter : public list_links<waiter> {
public:
    using knows_tasks = void;

    waiter(monitor& at, wait_line line, on_cancel policy) noexcept : monitor_{&at}, line_{line}, policy_{policy} {}
    waiter(waiter&& other) noexcept : waiter{*other.monitor_, other.line_, other.policy_} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
        return suspend(self.promise());
    }
    /// Throws cancelled, or what the attempt threw.
    MILLRACE_HOT void await_resume() {
        if (visit_) [[unlikely]]
            end_visit();
    }

protected:
    ~waiter() = default;

    /// Whether the task may take something with no lock: it has no race to win in the same step, and no cancel.
    MILLRACE_HOT static bool may_skip_lock(const promise_base& task) noexcept {
        return !task.forwards && !task.home->stop_requested();
    }

    // Each of the next two functions returns what await_suspend() should return.
    /// For a wait that has succeeded with no lock.
    MILLRACE_HOT bool go_on(promise_base& task) noexcept { return !spend_inline_wait() && give_way(task); }
    /// `has_just_failed` says that a first attempt under the lock is not worth making.
    bool suspend(promise_base& task, bool has_just_failed = false) noexcept;

private:
    friend monitor;
    enum class phase : std::uint8_t { arriving, queued, served, cancelled };

    /// All that a wait needs only once it goes to the lock or suspends.
    struct visit : stop_hook {
        visit(waiter& of, promise_base& by) noexcept : owner{&of}, task{&by} {}

        waiter* owner;
        promise_base* task;
        std::exception_ptr failure;
        wait_note note;
        phase stage = phase::arriving;
        bool subscribed = false;
    };

    /// Takes what is waited for, if it is there. Runs under the monitor's lock, on any thread. An attempt that returns
    /// false must have changed nothing that another attempt looks at.
    virtual bool attempt() = 0;
    [[nodiscard]] virtual wait_effect effect() const noexcept { return wait_effect::takes; }

    bool give_way(promise_base& task) noexcept;
    bool try_serve() noexcept;
    bool try_on_arrival() noexcept;
    bool serve_or_queue(bool has_just_failed) noexcept;
    void join_line() noexcept;
    void cancel() noexcept;
    void end_visit();

    monitor* monitor_;
    wait_line line_;
    on_cancel policy_;
    std::optional<visit> visit_;
};

/// An attempt on state that lies in gated words, so that it can first be made with no lock.
template <class Attempt>
concept gated_attempt = std::predicate<Attempt&, word_access>;

template <class Attempt>
concept monitor_attempt = std::move_constructible<Attempt> && (std::predicate<Attempt&> || gated_attempt<Attempt>);

/// What an attempt gives once it has succeeded: its result(), if it has one.
template <class Attempt>
MILLRACE_HOT auto result_of_attempt([[maybe_unused]] Attempt& attempt) {
    if constexpr (requires { attempt.result(); }) return attempt.result();
}

/// The awaitable of monitor::until(). It converts to a task.
template <monitor_attempt Attempt>
class [[nodiscard]] wait_operation final : public waiter {
public:
    using value_type = decltype(result_of_attempt(std::declval<Attempt&>()));

    wait_operation(monitor& at, wait_line line, on_cancel policy, Attempt attempt)
        : waiter{at, line, policy}, attempt_{std::move(attempt)} {}

    operator task<value_type>() && { return to_task(std::move(*this)); }

    template <task_promise Promise>
    MILLRACE_HOT bool await_suspend(std::coroutine_handle<Promise> self) noexcept {
        promise_base& task = self.promise();
        if constexpr (gated_attempt<Attempt>) {
            if (may_skip_lock(task)) [[likely]]
                return attempt_(word_access::lock_free) ? go_on(task) : suspend(task, true);
        }
        return suspend(task);
    }
    MILLRACE_HOT value_type await_resume() {
        waiter::await_resume();
        return result_of_attempt(attempt_);
    }

private:
    bool attempt() override {
        if constexpr (gated_attempt<Attempt>) {
            return attempt_(word_access::locked);
        } else {
            return attempt_();
        }
    }
    [[nodiscard]] wait_effect effect() const noexcept override {
        if constexpr (requires { Attempt::effect; }) {
            return Attempt::effect;
        } else {
            return wait_effect::takes;
        }
    }

    Attempt attempt_;
};

} // namespace millrace::detail
