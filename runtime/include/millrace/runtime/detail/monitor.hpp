#pragma once

#include <millrace/error.hpp>
#include <millrace/runtime/detail/promise.hpp>

#include <array>
#include <cstdint>
#include <utility>

namespace millrace::detail {

class monitor;

/// Where a waiter stands. In the two ordered lines only the front is tried; in `any`, everyone is.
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
    void await_resume();

protected:
    ~waiter() = default;

private:
    friend monitor;
    enum class phase : std::uint8_t { arriving, queued, served, cancelled };
    struct hook : stop_hook {
        waiter* owner;
    };

    /// Takes what is waited for, if it is there. Runs under the monitor's lock, on any thread.
    /// When it gives false, it must have changed nothing that another attempt looks at.
    virtual bool attempt() = 0;

    bool suspend(promise_base& task) noexcept;
    bool try_serve() noexcept;
    bool serve_or_queue() noexcept;
    void cancel() noexcept;

    monitor* monitor_;
    promise_base* task_ = nullptr;
    std::exception_ptr failure_;
    hook hook_{};
    wait_note note_;
    wait_line line_;
    on_cancel policy_;
    phase phase_ = phase::arriving;
    bool subscribed_ = false;
};

template <std::predicate Attempt>
class [[nodiscard]] wait_operation final : public waiter {
public:
    wait_operation(monitor& at, wait_line line, on_cancel policy, Attempt attempt) noexcept
        : waiter{at, line, policy}, attempt_{std::move(attempt)} {}

private:
    bool attempt() override { return attempt_(); }
    Attempt attempt_;
};

/// A lock with waiting tasks: the one mechanism under channels, mutexes, jobs and the pipeline.
///
/// M1: whoever changes the guarded state runs the waiters' attempts before unlocking. So a woken
///     task already has what it waited for, and a cancelled one has taken nothing.
/// M2: tasks are scheduled after the unlock, so a woken task may destroy the monitor.
/// M3: a task that joins or leaves a line costs the other waiters no attempt, unless one moves to the front.
class MILLRACE_API monitor {
public:
    monitor() noexcept = default;
    /// For dumps: what the first line waits for and, if that differs, the second. `holder` is the id of
    /// the job that they all wait for, or zero.
    explicit monitor(const char* first, const char* second = nullptr,
                     const std::atomic<std::uint64_t>* holder = nullptr) noexcept
        : first_purpose_{first}, second_purpose_{second}, holder_{holder} {}

    class [[nodiscard]] guard {
    public:
        explicit guard(monitor& locked) : monitor_{locked} { monitor_.mutex_.lock(); }
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { monitor_.serve_and_unlock(); }

    private:
        monitor& monitor_;
    };

    template <std::predicate Attempt>
    wait_operation<Attempt> until(Attempt attempt, wait_line line = wait_line::first,
                                  on_cancel policy = on_cancel::give_up) noexcept {
        return {*this, line, policy, std::move(attempt)};
    }

private:
    friend waiter;
    void serve_and_unlock() noexcept;
    bool serve(wait_line line, linked_list<waiter>& served) noexcept;
    linked_list<waiter>& queue(wait_line line) noexcept { return lines_[static_cast<std::size_t>(line)]; }

    mutex mutex_;
    std::array<linked_list<waiter>, 3> lines_;
    const char* first_purpose_ = "a condition";
    const char* second_purpose_ = nullptr;
    const std::atomic<std::uint64_t>* holder_ = nullptr;
};

} // namespace millrace::detail
