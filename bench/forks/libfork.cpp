#include "serve.hpp"

#include <array>
#include <numeric>

#include <libfork/core.hpp>
#include <libfork/schedule/lazy_pool.hpp>

namespace {

constexpr auto fib = [](auto self, int n) -> lf::task<long> {
    if (n < 2) co_return n;
    long a = 0;
    long b = 0;
    co_await lf::fork[&a, self](n - 1);
    co_await lf::call[&b, self](n - 2);
    co_await lf::join;
    co_return a + b;
};

constexpr auto skynet = [](auto self, long first, long size) -> lf::task<long> {
    if (size == 1) co_return first;
    std::array<long, 10> sums;
    for (long part = 0; part < 9; ++part) co_await lf::fork[&sums[part], self](first + part * (size / 10), size / 10);
    co_await lf::call[&sums[9], self](first + 9 * (size / 10), size / 10);
    co_await lf::join;
    co_return std::accumulate(sums.begin(), sums.end(), 0L);
};

} // namespace

int main(int /*argc*/, char** argv) {
    lf::lazy_pool pool{std::stoul(argv[1])};
    return bench::serve([&](int n) { return lf::sync_wait(pool, fib, n); },
                        [&](long leaves) { return lf::sync_wait(pool, skynet, 0L, leaves); });
}
