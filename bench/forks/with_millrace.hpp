#pragma once

#include "workloads.hpp"

#include <millrace/runtime/when_all.hpp>

#include <numeric>

namespace bench {

namespace mr = millrace;

inline mr::task<long> fib(int n) {
    if (n < 2) co_return n;
    const auto [a, b] = co_await mr::when_all(fib(n - 1), fib(n - 2));
    co_return a + b;
}

/// Each task forks ten, and the leaves add up their numbers.
template <long... Part>
mr::task<long> skynet(long first, long size, std::integer_sequence<long, Part...> parts) {
    if (size == 1) co_return first;
    const auto sums = co_await mr::when_all(skynet(first + Part * (size / 10), size / 10, parts)...);
    co_return (std::get<Part>(sums) + ...);
}

inline mr::task<long> skynet(long leaves) { return skynet(0, leaves, std::make_integer_sequence<long, 10>{}); }

inline mr::task<long> nqueens(board placed) {
    if (placed.full()) co_return 1;
    std::vector<mr::task<long>> next;
    next.reserve(std::popcount(placed.free()));
    for (unsigned squares = placed.free(); squares != 0; squares &= squares - 1)
        next.push_back(nqueens(placed.with_first_of(squares)));
    const auto counts = co_await mr::when_all(std::move(next));
    co_return std::accumulate(counts.begin(), counts.end(), 0L);
}

} // namespace bench
