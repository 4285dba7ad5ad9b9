#pragma once

#include <millrace/runtime/task.hpp>

#include <span>
#include <variant>

namespace millrace::detail {

/// A task's value as a member of a tuple or variant.
template <class T>
using stored_t = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
MILLRACE_HOT stored_t<T> take_stored(task<T>& ended) {
    if constexpr (std::is_void_v<T>) {
        return {};
    } else {
        return std::move(*task_access::known_promise(ended).value);
    }
}

} // namespace millrace::detail
