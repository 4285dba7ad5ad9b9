#pragma once

#include "workloads.hpp"

#include <array>
#include <numeric>

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

namespace bench {

inline long fib_tbb(int n) {
    if (n < 2) return n;
    long a = 0;
    long b = 0;
    tbb::task_group group;
    group.run([&] { a = fib_tbb(n - 1); });
    group.run_and_wait([&] { b = fib_tbb(n - 2); });
    return a + b;
}

inline long skynet_tbb(long first, long size) {
    if (size == 1) return first;
    std::array<long, 10> sums{};
    tbb::task_group group;
    for (long part = 0; part < 9; ++part)
        group.run([&, part] { sums[part] = skynet_tbb(first + part * (size / 10), size / 10); });
    group.run_and_wait([&] { sums[9] = skynet_tbb(first + 9 * (size / 10), size / 10); });
    return std::accumulate(sums.begin(), sums.end(), 0L);
}

inline long nqueens_tbb(board placed) {
    if (placed.full()) return 1;
    std::array<long, queens> counts{};
    long* count = counts.data();
    tbb::task_group group;
    for (unsigned squares = placed.free(); squares != 0; squares &= squares - 1) {
        group.run([mine = count++, next = placed.with_first_of(squares)] { *mine = nqueens_tbb(next); });
    }
    group.wait();
    return std::accumulate(counts.begin(), counts.end(), 0L);
}

} // namespace bench
