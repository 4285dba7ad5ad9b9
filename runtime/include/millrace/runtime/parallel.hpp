#pragma once

#include <millrace/runtime/detail/ranges.hpp>

#include <algorithm>
#include <vector>

// These loops are tasks: await them, or spawn them. In place of a count they take a container, and
// read its size when they start. Their functions are called from several workers at once.
// A function of parallel_for or parallel_for_ranges may be a coroutine: each call is awaited, and up to
// 16 for each worker are under way at once.
//
// Resumes:  on the worker that finished last.
// Lifetime: no call is running when the task resumes. The container must outlive the task.
// Cancel:   stops between slices, and leaves the rest undone.
// Throws:   the first exception of a call, which cancels the rest.

namespace millrace {
namespace detail {

template <class Size, class Function>
task<void> for_indices(Size size, Function function) {
    using result_type = std::invoke_result_t<const Function&, std::size_t>;
    if constexpr (lazy_task<result_type>) {
        auto start = [&](std::size_t index) { return await_call(function, index); };
        co_await await_each_index(size(), start);
    } else {
        refuse_coroutine<result_type>();
        auto each = [&](std::size_t /*lane*/, std::size_t begin, std::size_t end) {
            for (; begin != end; ++begin) std::as_const(function)(std::size_t{begin});
        };
        co_await for_each_range(size(), each);
    }
}

template <class Size, class Function>
task<void> for_blocks(Size size, std::size_t grain, Function function) {
    using result_type = std::invoke_result_t<const Function&, std::size_t, std::size_t>;
    const std::size_t count = size();
    const auto end_of = [&](std::size_t block) { return block * grain + std::min(grain, count - block * grain); };
    if constexpr (lazy_task<result_type>) {
        auto start = [&](std::size_t block) { return await_call(function, block * grain, end_of(block)); };
        co_await await_each_index(blocks_in(count, grain), start);
    } else {
        refuse_coroutine<result_type>();
        auto each = [&](std::size_t /*lane*/, std::size_t first, std::size_t last) {
            for (; first != last; ++first) std::as_const(function)(first * grain, end_of(first));
        };
        co_await for_each_range(blocks_in(count, grain), each);
    }
}

template <class Size, class T, class Map, class Combine>
task<T> reduce_blocks(Size size, T identity, Map map, Combine combine) {
    refuse_coroutine<std::invoke_result_t<const Map&, std::size_t>>();
    refuse_coroutine<std::invoke_result_t<const Combine&, T, T>>();
    const std::size_t count = size();
    const std::size_t block = std::clamp<std::size_t>(count / 1024, 1, 16384);
    std::vector<std::optional<T>> parts(blocks_in(count, block));
    auto each = [&](std::size_t /*lane*/, std::size_t first, std::size_t last) {
        for (; first != last; ++first) {
            T part = identity;
            const std::size_t end = std::min(count, (first + 1) * block);
            for (std::size_t index = first * block; index != end; ++index)
                part = std::as_const(combine)(std::move(part), std::as_const(map)(index));
            parts[first].emplace(std::move(part));
        }
    };
    co_await for_each_range(parts.size(), each);
    for (std::optional<T>& part : parts) identity = combine(std::move(identity), std::move(*part));
    co_return identity;
}

} // namespace detail

/// Calls `function(i)` for each i below the count. Idle workers steal parts of the range.
template <detail::loop_extent Extent, class Function>
    requires(!detail::is_span<std::remove_cvref_t<Extent>>) &&
            std::invocable<const detail::argument_t<Function>&, std::size_t>
task<void> parallel_for(Extent&& count, Function&& function) {
    return detail::for_indices(detail::extent_of(count), detail::accept(std::forward<Function>(function)));
}

/// Calls `function(element)`, or `function(i, element)`: each call is handed only its own element.
template <class T, std::size_t Size, class Function>
    requires std::invocable<const detail::argument_t<Function>&, T&> ||
             std::invocable<const detail::argument_t<Function>&, std::size_t, T&>
task<void> parallel_for(std::span<T, Size> elements, Function&& function) {
    return detail::for_indices(detail::extent_of(elements.size()),
                               [elements, kept = detail::accept(std::forward<Function>(function))](
                                   const std::size_t& index) -> decltype(auto) {
                                   if constexpr (std::invocable<const detail::argument_t<Function>&, T&>) {
                                       return kept(elements[index]);
                                   } else {
                                       return kept(index, elements[index]);
                                   }
                               });
}

/// Calls `function(begin, end)` for [0, grain), [grain, 2 * grain) and so on, so that its inner loop
/// can be vectorised. With the row length as the grain, each call is one row of a 2-D array.
template <detail::loop_extent Extent, class Function>
    requires std::invocable<const detail::argument_t<Function>&, std::size_t, std::size_t>
task<void> parallel_for_ranges(Extent&& count, std::size_t grain, Function&& function) {
    if (grain == 0) throw usage_error{"parallel_for_ranges needs a grain of at least 1"};
    return detail::for_blocks(detail::extent_of(count), grain, detail::accept(std::forward<Function>(function)));
}

/// Combines `map(i)` for each i, starting from `identity`. `combine` must be associative and need not
/// commute. The grouping depends only on the count, so a sum of floats is the same in every run.
template <detail::loop_extent Extent, class T, class Map, class Combine>
    requires std::copyable<detail::argument_t<T>> && std::invocable<const detail::argument_t<Map>&, std::size_t> &&
             std::invocable<const detail::argument_t<Combine>&, detail::argument_t<T>, detail::argument_t<T>>
task<detail::argument_t<T>> parallel_reduce(Extent&& count, T&& identity, Map&& map, Combine&& combine) {
    return detail::reduce_blocks(detail::extent_of(count), detail::accept(std::forward<T>(identity)),
                                 detail::accept(std::forward<Map>(map)),
                                 detail::accept(std::forward<Combine>(combine)));
}

} // namespace millrace
