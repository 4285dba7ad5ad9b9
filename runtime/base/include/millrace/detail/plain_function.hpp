#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

// A coroutine does nothing until it is awaited. So every function that takes a callable either awaits such a result or
// refuses the callable. No function drops the result.

namespace millrace::detail {

/// A job or a completion goes on whether or not it is awaited.
template <class R>
concept runs_by_itself = requires { typename std::remove_cvref_t<R>::runs_by_itself; };

template <class R>
concept looks_awaitable = requires { typename R::promise_type; } || requires(R result) { result.await_ready(); } ||
                          requires(R result) { std::move(result).operator co_await(); };

/// A task, a generator or any other awaitable that does nothing unless it is awaited.
template <class R>
concept lazy_result = looks_awaitable<std::remove_cvref_t<R>> && !runs_by_itself<R>;

template <class R>
constexpr void refuse_coroutine() noexcept {
    static_assert(!lazy_result<R>, "this callback is never awaited, so a coroutine would never run: "
                                   "make it a plain function, which may spawn a task");
}

template <class Signature>
class plain_function;

/// A std::function that refuses a coroutine, where std::function itself would drop its task.
template <class Result, class... Arguments>
class plain_function<Result(Arguments...)> : public std::function<Result(Arguments...)> {
public:
    plain_function() noexcept = default;
    plain_function(std::nullptr_t /*none*/) noexcept {}

    template <class Function>
        requires(!std::same_as<Function, plain_function>) && std::is_invocable_r_v<Result, Function&, Arguments...>
    plain_function(Function callable) : std::function<Result(Arguments...)>{std::move(callable)} {
        refuse_coroutine<std::invoke_result_t<Function&, Arguments...>>();
    }
};

} // namespace millrace::detail
