// Fork and join with a task for each call, beside oneTBB.

#include "contender.hpp"
#include "forks/with_millrace.hpp"
#include "forks/with_tbb.hpp"

#include <thread>

namespace bench {
namespace {

mr::task<long> skynet_for(const arguments& request) { return skynet(static_cast<long>(request.number("leaves"))); }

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
    all["fib"] = ours([](const arguments&) { return fib(fib_number); });
    all["fib_tbb"] = theirs([](const arguments&) { return fib_tbb(fib_number); });
    all["skynet"] = ours([](const arguments& request) { return skynet_for(request); });
    all["skynet_tbb"] =
        theirs([](const arguments& request) { return skynet_tbb(0, static_cast<long>(request.number("leaves"))); });
    all["nqueens"] = ours([](const arguments&) { return nqueens({}); });
    all["nqueens_tbb"] = theirs([](const arguments&) { return nqueens_tbb({}); });
    all["idle"] = idle_share;
    all["skynet_peak"] = [](const arguments& request) {
        request.context().block_on(skynet_for(request));
        return measurement{peak_megabytes(), {}, {}};
    };
}

const registration task_contenders{add_task_contenders};

} // namespace bench
