// Fork and join with a task for each call, beside oneTBB.

#include "contender.hpp"

#include <numeric>
#include <thread>

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

namespace bench {
namespace {

mr::task<long> fib(int n) {
    if (n < 2) co_return n;
    const auto [a, b] = co_await mr::when_all(fib(n - 1), fib(n - 2));
    co_return a + b;
}

long fib_tbb(int n) {
    if (n < 2) return n;
    long a = 0;
    long b = 0;
    tbb::task_group group;
    group.run([&] { a = fib_tbb(n - 1); });
    group.run_and_wait([&] { b = fib_tbb(n - 2); });
    return a + b;
}

/// Each task forks ten, and the leaves add up their numbers.
template <long... Part>
mr::task<long> skynet(long first, long size, std::integer_sequence<long, Part...> parts) {
    if (size == 1) co_return first;
    const auto sums = co_await mr::when_all(skynet(first + Part * (size / 10), size / 10, parts)...);
    co_return (std::get<Part>(sums) + ...);
}

mr::task<long> skynet(const arguments& request) {
    return skynet(0, static_cast<long>(request.number("leaves")), std::make_integer_sequence<long, 10>{});
}

long skynet_tbb(long first, long size) {
    if (size == 1) return first;
    std::array<long, 10> sums{};
    tbb::task_group group;
    for (long part = 0; part < 9; ++part)
        group.run([&, part] { sums[part] = skynet_tbb(first + part * (size / 10), size / 10); });
    group.run_and_wait([&] { sums[9] = skynet_tbb(first + 9 * (size / 10), size / 10); });
    return std::accumulate(sums.begin(), sums.end(), 0L);
}

constexpr unsigned queens = 13;

/// The squares of the next row that are attacked: down, and along both diagonals.
struct board {
    unsigned columns = 0, left = 0, right = 0;

    [[nodiscard]] bool full() const { return std::popcount(columns) == queens; }
    [[nodiscard]] unsigned free() const { return ~(columns | left | right) & ((1U << queens) - 1); }
    [[nodiscard]] board with_first_of(unsigned squares) const {
        const unsigned square = squares & (0 - squares);
        return {columns | square, (left | square) << 1U, (right | square) >> 1U};
    }
};

mr::task<long> nqueens(board placed) {
    if (placed.full()) co_return 1;
    std::vector<mr::task<long>> next;
    next.reserve(std::popcount(placed.free()));
    for (unsigned squares = placed.free(); squares != 0; squares &= squares - 1)
        next.push_back(nqueens(placed.with_first_of(squares)));
    const auto counts = co_await mr::when_all(std::move(next));
    co_return std::accumulate(counts.begin(), counts.end(), 0L);
}

long nqueens_tbb(board placed) {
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

measurement idle_share(const arguments& request) {
    request.context().block_on(fib(20));
    const std::clock_t before = std::clock();
    const stopwatch watch;
    std::this_thread::sleep_for(std::chrono::seconds{1});
    return {100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / watch.seconds(), {}, {}};
}

} // namespace

void add_task_contenders(registry& all) {
    const auto ours = [](auto make) {
        return [make](const arguments& request) {
            return timed([&] { return request.context().block_on(make(request)); });
        };
    };
    const auto theirs = [](auto run) {
        return [run](const arguments& request) {
            tbb::task_arena arena{static_cast<int>(request.number("threads"))};
            return arena.execute([&] { return timed([&] { return run(request); }); });
        };
    };
    all["fib"] = ours([](const arguments&) { return fib(34); });
    all["fib_tbb"] = theirs([](const arguments&) { return fib_tbb(34); });
    all["skynet"] = ours([](const arguments& request) { return skynet(request); });
    all["skynet_tbb"] =
        theirs([](const arguments& request) { return skynet_tbb(0, static_cast<long>(request.number("leaves"))); });
    all["nqueens"] = ours([](const arguments&) { return nqueens({}); });
    all["nqueens_tbb"] = theirs([](const arguments&) { return nqueens_tbb({}); });
    all["idle"] = idle_share;
    all["skynet_peak"] = [](const arguments& request) {
        request.context().block_on(skynet(request));
        return measurement{peak_megabytes(), {}, {}};
    };
}

const registration task_contenders{add_task_contenders};

} // namespace bench
