#pragma once

#include <millrace/runtime/detail/promise.hpp>

#include <memory>
#include <type_traits>
#include <utility>

// What a task makes of the operand of a co_await.

namespace millrace::detail {

template <class A>
concept has_member_co_await = requires(A&& operand) { std::forward<A>(operand).operator co_await(); };
template <class A>
concept has_free_co_await = requires(A&& operand) { operator co_await(std::forward<A>(operand)); };

template <class A>
MILLRACE_HOT decltype(auto) get_awaiter(A&& operand) {
    if constexpr (has_member_co_await<A>) {
        return std::forward<A>(operand).operator co_await();
    } else {
        return operator co_await(std::forward<A>(operand));
    }
}

template <class A>
struct awaiter_traits {
    using type = A&;
};
template <class A>
    requires has_member_co_await<A> || has_free_co_await<A>
struct awaiter_traits<A> {
    using type = decltype(get_awaiter(std::declval<A>()));
};

/// A value if an operator co_await makes one, and otherwise a reference to the operand.
template <class A>
using awaiter_t = typename awaiter_traits<A>::type;

/// An awaitable that a combinator has kept is awaited as an rvalue, unless it can be awaited only as an lvalue.
template <class A>
using kept_operand_t = std::conditional_t<has_member_co_await<A&> && !has_member_co_await<A>, A&, A>;

/// A stand-in has a task's promise, because another library's awaiter may pass it on to one of Millrace's awaiters.
using stand_in_handle = std::coroutine_handle<promise_base>;

/// Millrace's own awaiters resume a task on a worker, and say so with `knows_tasks`.
template <class Awaiter>
concept foreign_awaiter = !requires { typename std::remove_reference_t<Awaiter>::knows_tasks; } &&
                          requires(Awaiter& awaiter, stand_in_handle stand_in) { awaiter.await_suspend(stand_in); };

/// Awaits an awaiter where it stands, for a compiler that would copy it.
template <class Awaiter>
struct in_place_wait {
    Awaiter* awaiter;

    [[nodiscard]] MILLRACE_HOT bool await_ready() const { return awaiter->await_ready(); }
    template <class Promise>
    MILLRACE_HOT auto await_suspend(std::coroutine_handle<Promise> self) const {
        return awaiter->await_suspend(self);
    }
    MILLRACE_HOT decltype(auto) await_resume() const { return awaiter->await_resume(); }
};

/// A coroutine that stands in for a task. Whichever thread resumes it, it only queues the task.
class MILLRACE_API task_proxy {
public:
    task_proxy() noexcept { note_.what = "another library's awaitable"; }
    task_proxy(const task_proxy&) = delete;
    task_proxy& operator=(const task_proxy&) = delete;
    ~task_proxy();

    stand_in_handle begin(promise_base& task);
    /// The stand-in lives on, for the awaiter's await_resume().
    void end() noexcept;

private:
    promise_base* task_ = nullptr;
    stand_in_handle stand_in_;
    wait_note note_;
};

/// Awaits another library's awaiter, and brings the task back to a worker.
template <class Awaiter>
class foreign_wait {
public:
    template <class A>
    foreign_wait(std::in_place_t /*tag*/, A&& operand) : awaiter_(awaiter_of(std::forward<A>(operand))) {}

    [[nodiscard]] bool await_ready() { return static_cast<bool>(awaiter_.await_ready()); }
    template <task_promise Promise>
    auto await_suspend(std::coroutine_handle<Promise> self) {
        return awaiter_.await_suspend(proxy_.begin(self.promise()));
    }
    decltype(auto) await_resume() {
        proxy_.end();
        return awaiter_.await_resume();
    }

private:
    template <class A>
    static Awaiter awaiter_of(A&& operand) {
        if constexpr (has_member_co_await<A> || has_free_co_await<A>) {
            return get_awaiter(std::forward<A>(operand));
        } else {
            return operand; // NOLINT(bugprone-return-const-ref-from-parameter): a temporary outlives its co_await
        }
    }

    Awaiter awaiter_;
    task_proxy proxy_;
};

} // namespace millrace::detail
