#pragma once

#include <millrace/runtime/detail/join_operation.hpp>

namespace millrace {
namespace detail {

struct gather_first {
    static constexpr bool race = true;

    template <std::size_t Index = 0, class... T>
    static std::variant<stored_t<T>...> gather(std::tuple<task<T>...>& tasks, const join_point& join) {
        if constexpr (Index + 1 < sizeof...(T)) {
            if (!won(std::get<Index>(tasks), join)) return gather<Index + 1>(tasks, join);
        }
        return std::variant<stored_t<T>...>{std::in_place_index<Index>, take_stored(std::get<Index>(tasks))};
    }

    template <class T>
    static std::pair<std::size_t, stored_t<T>> gather(std::vector<task<T>>& tasks, const join_point& join) {
        std::size_t index = 0;
        while (!won(tasks[index], join)) ++index;
        return {index, take_stored(tasks[index])};
    }

    template <class T>
    static bool won(task<T>& child, const join_point& join) {
        return &task_access::promise(child) == join.first.load(std::memory_order_relaxed);
    }
};

template <class Tasks>
using first_of = join_operation<Tasks, gather_first>;

} // namespace detail

/// Runs the arguments in parallel until one ends, and cancels the others. Gives a variant whose
/// index() is the winner's position. The losers' values and exceptions are dropped.
///
/// Resumes:  on the worker where the last child ended.
/// Lifetime: every child has ended by then.
/// Cancel:   passes to the children.
/// Throws:   the winner's exception.
template <awaitable... A>
    requires(sizeof...(A) > 0)
detail::first_of<std::tuple<task<await_result_t<A>>...>> when_any(A... work) {
    return detail::first_of<std::tuple<task<await_result_t<A>>...>>{std::in_place, detail::to_task(std::move(work))...};
}

/// The same for a vector, which must not be empty. Gives the winner's index and value as a pair.
template <awaitable A>
detail::first_of<std::vector<task<await_result_t<A>>>> when_any(std::vector<A> work) {
    if (work.empty()) throw usage_error{"when_any needs at least one task"};
    return detail::first_of<std::vector<task<await_result_t<A>>>>{std::in_place, detail::to_tasks(std::move(work))};
}

} // namespace millrace
