#include "serve.hpp"

#include <array>
#include <numeric>

#define TMC_IMPL
#include <tmc/ex_cpu.hpp>
#include <tmc/spawn.hpp>
#include <tmc/spawn_many.hpp>
#include <tmc/sync.hpp>

namespace {

tmc::task<long> fib(int n) {
    if (n < 2) co_return n;
    auto forked = tmc::spawn(fib(n - 1)).fork();
    const long b = co_await fib(n - 2);
    const long a = co_await std::move(forked);
    co_return a + b;
}

tmc::task<long> skynet(long first, long size) {
    if (size == 1) co_return first;
    std::array<tmc::task<long>, 10> parts;
    for (long part = 0; part < 10; ++part) parts[part] = skynet(first + part * (size / 10), size / 10);
    const std::array<long, 10> sums = co_await tmc::spawn_many<10>(parts.data());
    co_return std::accumulate(sums.begin(), sums.end(), 0L);
}

} // namespace

int main(int /*argc*/, char** argv) {
    tmc::ex_cpu pool;
    pool.set_thread_count(std::stoul(argv[1])).init();
    return bench::serve([&](int n) { return tmc::post_waitable(pool, fib(n)).get(); },
                        [&](long leaves) { return tmc::post_waitable(pool, skynet(0, leaves)).get(); });
}
