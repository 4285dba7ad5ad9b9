#pragma once

#include <millrace/error.hpp>
#include <millrace/runtime/detail/coroutine_promise.hpp>
#include <millrace/runtime/detail/promised_value.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace millrace {

/// What a task may produce: nothing, or a value. The type may still be incomplete.
template <class T>
concept task_value = std::is_void_v<T> || (std::is_object_v<T> && !std::is_array_v<T>);

template <task_value T = void>
class task;

namespace detail {

template <class T>
struct value_promise : coroutine_promise {
    promised_value<T> value;

    template <std::convertible_to<T> From = T>
    void return_value(From&& from) {
        value.emplace(std::forward<From>(from));
    }
    T take() {
        if (failure) std::rethrow_exception(failure);
        return std::move(*value);
    }
};

template <>
struct value_promise<void> : coroutine_promise {
    void return_void() const noexcept {}
    void take() const {
        if (failure) std::rethrow_exception(failure);
    }
};

/// Lets the combinators reach a task's promise.
struct task_access {
    template <class T>
    MILLRACE_HOT static value_promise<T>& promise(task<T>& work) {
        if (work.promise_ == nullptr) throw_awaited_twice();
        return *work.promise_;
    }
    /// The task must be known not to be empty.
    template <class T>
    MILLRACE_HOT static value_promise<T>& known_promise(task<T>& work) noexcept {
        return *work.promise_;
    }
    /// The caller destroys the coroutine.
    template <class T>
    static value_promise<T>& release(task<T>& work) noexcept {
        return *std::exchange(work.promise_, nullptr);
    }
};

} // namespace detail

/// A coroutine that starts when it is awaited or spawned, and can be awaited once. It inherits its
/// awaiter's executor, priority and stop token.
///
/// Resumes:  on the worker where the task ended.
/// Lifetime: whatever its parameters refer to must outlive the await.
/// Cancel:   its waits throw cancelled.
/// Throws:   what the coroutine threw; usage_error when awaited again.
template <task_value T>
class [[nodiscard]] task {
public:
    using value_type = T;

    struct promise_type : detail::value_promise<T> {
        promise_type(std::source_location defined = std::source_location::current()) noexcept {
            this->function = defined;
        }
        task get_return_object() noexcept { return task{*this}; }
    };

    task() noexcept = default;
    task(task&& other) noexcept : promise_{std::exchange(other.promise_, nullptr)} {}
    task& operator=(task&& other) noexcept {
        task taken{std::move(other)};
        std::swap(promise_, taken.promise_);
        return *this;
    }
    MILLRACE_HOT ~task() {
        if (promise_ != nullptr) promise_->handle().destroy();
    }

    class awaiter;
    awaiter operator co_await() {
        if (promise_ == nullptr) detail::throw_awaited_twice();
        return awaiter{std::move(*this)};
    }

private:
    friend detail::task_access;
    explicit task(promise_type& promise) noexcept : promise_{&promise} {}

    promise_type* promise_ = nullptr;
};

template <task_value T>
class task<T>::awaiter {
public:
    using knows_tasks = void;

    explicit awaiter(task work) noexcept : work_{std::move(work)} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <detail::task_promise Promise>
    MILLRACE_HOT std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> parent) noexcept {
        return work_.promise_->run_for(parent.promise());
    }
    /// As await_suspend(), but now and then other work runs first, as after a wait that did not block.
    MILLRACE_HOT std::coroutine_handle<> start_fairly(detail::promise_base& parent) noexcept {
        if (detail::spend_inline_wait()) return work_.promise_->run_for(parent);
        work_.promise_->adopt(parent);
        detail::start_after_others(*work_.promise_);
        return std::noop_coroutine();
    }
    MILLRACE_HOT T await_resume() {
        work_.promise_->awaiter->doing.end_wait();
        return work_.promise_->take();
    }

private:
    task work_;
};

/// What `co_await` of an `A` gives.
template <class A>
using await_result_t = std::remove_cvref_t<
    decltype(std::declval<detail::awaiter_t<detail::kept_operand_t<std::remove_cvref_t<A>>>&>().await_resume())>;

/// Anything that a task can await: a task, a job, a when_all, a read, a sleep.
template <class A>
concept awaitable = std::move_constructible<std::remove_cvref_t<A>> && requires { typename await_result_t<A>; };

namespace detail {

/// Marks a task that waits for one thing, and succeeds if that wait does. Under a when_any, the wait
/// then wins the race in the same step as it takes something (A1).
template <class T>
task<T> forwarding(task<T> work) noexcept {
    task_access::known_promise(work).forwards = true;
    return work;
}

/// `T` is a parameter because g++ would spell await_result_t out in the name that a dump prints.
template <class T, awaitable A>
task<T> await_one(A work) {
    co_return co_await static_cast<kept_operand_t<A>&&>(work);
}

template <awaitable A>
task<await_result_t<A>> to_task(A work) {
    return forwarding(await_one<await_result_t<A>>(std::move(work)));
}

template <class T>
MILLRACE_HOT task<T> to_task(task<T> work) {
    task_access::promise(work);
    return work;
}

} // namespace detail
} // namespace millrace
