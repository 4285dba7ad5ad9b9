#pragma once

#include <millrace/runtime/detail/stored.hpp>

#include <array>
#include <tuple>
#include <vector>

namespace millrace::detail {

template <class... T>
MILLRACE_HOT std::array<promise_base*, sizeof...(T)> promises_of(std::tuple<task<T>...>& tasks) {
    return std::apply(
        [](task<T>&... each) { return std::array<promise_base*, sizeof...(T)>{&task_access::promise(each)...}; },
        tasks);
}

/// Reads a vector of tasks as an array of their promises.
template <class T>
struct promise_view {
    std::span<task<T>> tasks;

    [[nodiscard]] std::size_t size() const noexcept { return tasks.size(); }
    promise_base* operator[](std::size_t index) const noexcept { return &task_access::known_promise(tasks[index]); }
};

template <class T>
promise_view<T> promises_of(std::vector<task<T>>& tasks) {
    for (task<T>& each : tasks) task_access::promise(each);
    return {tasks};
}

/// A view of the promises of `all` that starts at index `first` and wraps round.
template <class Children>
struct rotated_promises {
    Children all;
    std::size_t first;

    [[nodiscard]] std::size_t size() const noexcept { return all.size(); }
    promise_base* operator[](std::size_t index) const noexcept { return all[(first + index) % all.size()]; }
};

/// Runs a tuple or vector of tasks in parallel. `Gather` makes the result, or throws, once they have ended.
/// It is an awaitable and not a task, which saves a frame for each fork.
template <class Tasks, class Gather>
class [[nodiscard]] join_operation {
public:
    using value_type = decltype(Gather::gather(std::declval<Tasks&>(), std::declval<join_point&>()));
    using knows_tasks = void;

    template <class... Parts>
        requires std::constructible_from<Tasks, Parts...>
    MILLRACE_HOT explicit join_operation(std::in_place_t /*tag*/, Parts&&... parts)
        : tasks_(std::forward<Parts>(parts)...) {}
    join_operation(join_operation&& other) noexcept : tasks_{std::move(other.tasks_)} {}

    operator task<value_type>() && { return to_task(std::move(*this)); }

    [[nodiscard]] bool await_ready() const {
        if (join_.parent != nullptr) throw_awaited_twice();
        return false;
    }
    template <task_promise Promise>
    MILLRACE_HOT std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> parent) {
        if constexpr (Gather::race) {
            join_.race = true;
            const auto all = promises_of(tasks_);
            const rotated_promises<decltype(promises_of(tasks_))> order{all, join_point::pick_starter(all.size())};
            return join_.fork(parent.promise(), order);
        } else {
            return join_.fork(parent.promise(), promises_of(tasks_));
        }
    }
    MILLRACE_HOT value_type await_resume() {
        join_.close();
        return Gather::gather(tasks_, join_);
    }

private:
    Tasks tasks_;
    join_point join_;
};

template <awaitable A>
std::vector<task<await_result_t<A>>> to_tasks(std::vector<A> work) {
    if constexpr (std::same_as<A, task<await_result_t<A>>>) {
        return work;
    } else {
        std::vector<task<await_result_t<A>>> tasks;
        tasks.reserve(work.size());
        for (A& each : work) tasks.push_back(to_task(std::move(each)));
        return tasks;
    }
}

} // namespace millrace::detail
