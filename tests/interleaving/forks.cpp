#include "interleaving/harness.hpp"

#include <millrace/runtime/when_all.hpp>

namespace {

mr::task<void> hold_worker_until(const bool& released) {
    wait_until([&] { return released; });
    co_return;
}

mr::task<int> count_run(int& runs) {
    ++runs;
    co_return 1;
}

mr::task<int> fork_three(bool& released, int& runs) {
    released = true;
    const auto [a, b, c] = co_await mr::when_all(count_run(runs), count_run(runs), count_run(runs));
    co_return a + b + c;
}

mr::task<int> fork_two_that_meet(bool& released, int& arrived) {
    released = true;
    const auto [a, b] = co_await mr::when_all(meet(arrived, 2), meet(arrived, 2));
    co_return a + b;
}

/// A fork that no idle worker sees makes the next ones hidden.
mr::task<int> with_forks_hidden(mr::task<int> work) {
    int runs = 0;
    co_await mr::when_all(count_run(runs), count_run(runs));
    co_return co_await work;
}

/// Runs `work` on one worker, while the other becomes free at `released`.
int run_beside_a_late_thief(mr::task<int> work, const bool& released, mr::priority level, int spin_turns) {
    explored_executor pool{2, spin_turns};
    const auto holder = pool.spawn(hold_worker_until(released));
    const int result = finish(pool.spawn(with_forks_hidden(std::move(work)), level));
    finish(holder);
    return result;
}

} // namespace

TEST_CASE("each hidden fork runs once, though a thief shares it while its owner takes it back") {
    const auto level = GENERATE(mr::priority::normal, mr::priority::background);
    const std::size_t fences = test::explore::fences();
    explore(
        1,
        [&] {
            bool released = false;
            int runs = 0;
            CHECK(run_beside_a_late_thief(fork_three(released, runs), released, level, 0) == 3);
            CHECK(runs == 3);
        },
        600);
    CHECK(test::explore::fences() > fences);
}

TEST_CASE("a long first child does not hold back a hidden sibling while a worker is idle") {
    const int spin_turns = GENERATE(0, 2);
    const std::size_t fences = test::explore::fences();
    explore(
        1,
        [&] {
            bool released = false;
            int arrived = 0;
            CHECK(run_beside_a_late_thief(fork_two_that_meet(released, arrived), released, mr::priority::normal,
                                          spin_turns) == 2);
        },
        300);
    CHECK(test::explore::fences() > fences);
}
