// Work at one size and at ten times that. The bound on CPU time lies far above linear
// and far below quadratic.

#include "runtime/waits.hpp"

#include <ctime>

namespace {

void check_linear(const std::function<void(int)>& work, int size) {
    const auto cpu_seconds = [&](int count) {
        const std::clock_t start = std::clock();
        work(count);
        return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    };
    // A virtual machine bills its host's page faults as CPU time. Quadratic work fails every time.
    const auto is_linear = [&] { return cpu_seconds(10 * size) < 40 * std::max(cpu_seconds(size), 0.02); };
    CHECK((is_linear() || is_linear() || is_linear()));
}

mr::task<int> nest_timeouts(int depth) {
    co_await mr::yield();
    if (depth == 0) co_return 0;
    co_return 1 + co_await mr::with_timeout(1h, nest_timeouts(depth - 1));
}

mr::task<void> count_when_open(mr::completion<> gate, int& runs) {
    co_await gate;
    ++runs;
}

} // namespace

TEST_CASE("nested timeouts and yields take time in proportion to their depth") {
    check_linear(
        [](int depth) {
            mr::context context{{.threads = 1}};
            CHECK(context.block_on(nest_timeouts(depth)) == depth);
        },
        4000);
}

TEST_CASE("readers of one object take time in proportion to their number") {
    check_linear(
        [](int count) {
            const int shared = 0;
            int runs = 0;
            mr::completion<> gate;
            mr::executor driven{{.threads = mr::caller_driven}};
            for (int job = 0; job < count; ++job) driven.spawn(count_when_open(gate, runs), mr::reads(shared));
            test::settle(driven);
            gate.set();
            test::settle(driven);
            CHECK(runs == count);
        },
        4000);
}
