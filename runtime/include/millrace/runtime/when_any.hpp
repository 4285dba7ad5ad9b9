#pragma once

#include <millrace/runtime/detail/join_operation.hpp>

namespace millrace {
namespace detail {

struct gather_first {
    static constexpr bool race = true;

    template <class... T>
    static std::variant<stored_t<T>...> gather(std::tuple<task<T>...>& tasks, join_point& join) {
        return take_winner<0>(tasks, winner_of(join, promises_of(tasks)));
    }

    template <class T>
    static std::pair<std::size_t, stored_t<T>> gather(std::vector<task<T>>& tasks, join_point& join) {
        const promise_base* const winner = winner_of(join, promises_of(tasks));
        std::size_t index = 0;
        while (&task_access::known_promise(tasks[index]) != winner) ++index;
        return {index, take_stored(tasks[index])};
    }

private:
    template <class Children>
    static const promise_base* winner_of(join_point& join, const Children& all) {
        join.prefer_success(all);
        join.rethrow_first_failure();
        return join.first.load(std::memory_order_relaxed);
    }

    template <std::size_t Index, class... T>
    static std::variant<stored_t<T>...> take_winner(std::tuple<task<T>...>& tasks, const promise_base* winner) {
        if constexpr (Index + 1 < sizeof...(T)) {
            if (&task_access::known_promise(std::get<Index>(tasks)) != winner)
                return take_winner<Index + 1>(tasks, winner);
        }
        return std::variant<stored_t<T>...>{std::in_place_index<Index>, take_stored(std::get<Index>(tasks))};
    }
};

template <class Tasks>
using first_of = join_operation<Tasks, gather_first>;

} // namespace detail

/// Runs the arguments in parallel until one ends, and cancels the others. Gives a variant whose
/// index() is the winner's position. Of several that are ready, a random one wins.
///
/// A wait of Millrace's that loses leaves its bytes, line, client, signal or value for the next call. A task of
/// your own may have succeeded just too late, and its value is then dropped.
///
/// Resumes:  on the worker where the last child ended.
/// Lifetime: every child has ended when the task resumes.
/// Cancel:   passes to the children. A child that still succeeds is the winner.
/// Throws:   the winner's exception.
template <awaitable... A>
    requires(sizeof...(A) > 0)
detail::first_of<std::tuple<task<await_result_t<A>>...>> when_any(A... work) {
    return detail::first_of<std::tuple<task<await_result_t<A>>...>>{std::in_place, detail::to_task(std::move(work))...};
}

/// This overload takes a vector, which must not be empty, and gives the winner's index and value as a pair.
template <awaitable A>
detail::first_of<std::vector<task<await_result_t<A>>>> when_any(std::vector<A> work) {
    if (work.empty()) throw usage_error{"when_any needs at least one task"};
    return detail::first_of<std::vector<task<await_result_t<A>>>>{std::in_place, detail::to_tasks(std::move(work))};
}

} // namespace millrace
