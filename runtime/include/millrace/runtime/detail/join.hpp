#pragma once

#include <millrace/runtime/task.hpp>

#include <span>
#include <variant>

namespace millrace::detail {

/// Where the children of a when_all or when_any meet. The last to arrive resumes the parent.
struct join_point {
    scope children;
    promise_base* parent = nullptr;
    atomic<std::size_t> pending{0};
    /// The first child to fail or, in a race, to end. Its arrival stops the others.
    atomic<promise_base*> first{nullptr};
    bool race = false;

    void rethrow_first_failure() const {
        const promise_base* child = first.load(std::memory_order_relaxed);
        if (child != nullptr && child->failure) std::rethrow_exception(child->failure);
    }
};

/// Offers all children but the first to other workers, and gives the first to run on this one.
MILLRACE_API std::coroutine_handle<> fork(join_point& join, promise_base& parent,
                                          std::span<promise_base* const> children) noexcept;

/// A task's value as a member of a tuple or variant.
template <class T>
using stored_t = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
stored_t<T> take_stored(task<T>& ended) {
    if constexpr (std::is_void_v<T>) {
        return {};
    } else {
        return std::move(*task_access::promise(ended).value);
    }
}

} // namespace millrace::detail
