// Deadlocks two named jobs, with two more behind them, and prints the dump. dump_test.py builds it with
// optimisation, and looks for each line that is marked "awaits". With an argument it aborts instead, for a debugger.

#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/executor.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/when_all.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace mr = millrace;

namespace {

struct account {
    mr::async_mutex lock;
    mr::completion<> locked;
};

mr::task<void> credit(account& to) {
    const auto held = co_await to.lock.lock(); // awaits
}

mr::task<void> transfer(account& from, account& to) {
    const auto held = co_await from.lock.lock();
    from.locked.set();
    co_await to.locked;
    co_await mr::when_all(credit(to)); // awaits
}

mr::task<void> pay(account& from, account& to) {
    co_await transfer(from, to); // awaits
}

bool is_stuck(const mr::task_report& job) { return job.state == mr::task_state::waiting; }

} // namespace

int main(int argc, char** /*argv*/) try {
    account left;
    account right;
    mr::executor executor{{.threads = 2}};
    mr::task_group audits{executor};
    const auto rent = executor.spawn(pay(left, right), mr::job_name("rent"));                           // spawns
    executor.spawn(pay(right, left), mr::job_name("refund"));                                           // spawns
    audits.spawn(mr::completion<>{}, mr::job_name("audit"), mr::after(rent), mr::priority::background); // spawns
    executor.spawn(audits.join());                                                                      // spawns
    const auto has_settled = [&] {
        const std::vector<mr::task_report> jobs = executor.dump();
        return jobs.front().next_in_cycle != 0 && std::ranges::all_of(jobs, is_stuck);
    };
    while (!has_settled()) std::this_thread::yield();
    if (argc > 1) std::abort();
    std::fputs(to_string(executor.dump()).c_str(), stdout);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
