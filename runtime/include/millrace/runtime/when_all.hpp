#pragma once

#include <millrace/runtime/detail/join_operation.hpp>

namespace millrace {
namespace detail {

struct gather_all {
    static constexpr bool race = false;

    template <class... T>
    MILLRACE_HOT static std::tuple<stored_t<T>...> gather(std::tuple<task<T>...>& tasks, const join_point& join) {
        join.rethrow_first_failure();
        return std::apply([](task<T>&... each) { return std::tuple<stored_t<T>...>{take_stored(each)...}; }, tasks);
    }

    template <class T>
    static std::vector<T> gather(std::vector<task<T>>& tasks, const join_point& join) {
        join.rethrow_first_failure();
        std::vector<T> values;
        values.reserve(tasks.size());
        for (task<T>& each : tasks) values.push_back(take_stored(each));
        return values;
    }

    static void gather(std::vector<task<void>>& /*tasks*/, const join_point& join) { join.rethrow_first_failure(); }
};

template <class Tasks>
using all_of = join_operation<Tasks, gather_all>;

} // namespace detail

/// Runs the arguments in parallel, and gives a tuple of their values (std::monostate for void).
///
/// Resumes:  on the worker where the last child ended.
/// Lifetime: every child has ended when the task resumes, so children may refer to the awaiter's locals.
/// Cancel:   passes to the children. The first child to fail cancels the others.
/// Throws:   the first failure. The values of the children that succeeded are dropped then.
template <awaitable... A>
MILLRACE_HOT detail::all_of<std::tuple<task<await_result_t<A>>...>> when_all(A... work) {
    return detail::all_of<std::tuple<task<await_result_t<A>>...>>{std::in_place, detail::to_task(std::move(work))...};
}

/// This overload takes a vector, and gives a vector of the values in the same order, or nothing for void.
template <awaitable A>
detail::all_of<std::vector<task<await_result_t<A>>>> when_all(std::vector<A> work) {
    return detail::all_of<std::vector<task<await_result_t<A>>>>{std::in_place, detail::to_tasks(std::move(work))};
}

} // namespace millrace
