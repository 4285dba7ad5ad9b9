#pragma once

#include <millrace/detail/plain_function.hpp>
#include <millrace/runtime/task.hpp>

namespace millrace::detail {

/// A result that Millrace awaits, where a function may be a coroutine.
template <class R>
concept lazy_task = awaitable<R> && !runs_by_itself<R>;

template <class R>
struct final_result {
    using type = std::remove_cvref_t<R>;
};
template <lazy_task R>
struct final_result<R> {
    using type = await_result_t<R>;
};

/// What a call gives in the end: its result or, if that is a task, the task's.
template <class Function, class... Arguments>
using final_result_t = typename final_result<std::invoke_result_t<Function, Arguments...>>::type;

} // namespace millrace::detail
