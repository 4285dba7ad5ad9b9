// How an executor runs when its driver is a simulation.

#include "diagnostics/dump.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/detail/assert.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

thread_local simulator* newest_simulator = nullptr;

} // namespace

simulator::simulator() noexcept : older_{std::exchange(newest_simulator, this)} {}

simulator::~simulator() {
    simulator** link = &newest_simulator;
    while (*link != nullptr && *link != this) link = &(*link)->older_;
    MILLRACE_ASSERT(*link == this, "Z1");
    *link = older_;
}

simulator* current_simulator() noexcept {
    const worker* const self = worker::current();
    return self != nullptr ? self->simulated : newest_simulator;
}

// Forks are queued as any other task is, so the queues and the blocking calls are all that there is to choose from.
promise_base* worker::find_by_seed() noexcept {
    constexpr std::size_t farthest_choice = 64;
    for (;;) {
        poll(driver::urgency::idle);
        for (const priority level : {priority::normal, priority::background}) {
            injector& outsiders = owner_.injected(level);
            for (std::size_t left = outsiders.size(); left != 0; --left) push_ready(*outsiders.pop(), false);
        }
        const std::size_t normal = queued(priority::normal) + owner_.injected(priority::normal).size();
        const std::size_t tasks = normal + queued(priority::background) + owner_.injected(priority::background).size();
        const std::size_t choices = tasks + owner_.blocking().queued();
        if (choices == 0) return nullptr;
        const std::size_t choice = random_below(choices);
        if (choice >= tasks) {
            owner_.blocking().run_queued((choice - tasks) % farthest_choice);
            continue;
        }
        const priority level = choice < normal ? priority::normal : priority::background;
        for (std::size_t skips = (choice < normal ? choice : choice - normal) % farthest_choice; skips != 0; --skips)
            push_ready(*take_ready(level), false);
        return take_ready(level);
    }
}

/// False if nothing can ever set `finished`.
bool scheduler::simulate_until(const atomic<bool>& finished) noexcept {
    while (!finished.load(std::memory_order_acquire)) {
        if (worker_at(0).run_one()) continue;
        time_.before_park();
        if (!simulated()->advance()) return false;
        time_.after_park();
    }
    return true;
}

// The exception will unwind the caller's locals, which any job may refer to, so every job is ended first. The newest go
// first, since a job is likelier to use what an older job owns than the reverse.
void scheduler::throw_deadlock() {
    const std::string message = "no task can run, and no timer is left:\n" + to_string(dump_jobs(*this));
    std::vector<outcome_ptr<job_state>> stuck;
    stuck.reserve(jobs_.size());
    jobs_.for_each([&](const job_state& job) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): no job is a constant
        stuck.push_back(outcome_ptr<job_state>::share(const_cast<job_state*>(&job)));
    });
    std::ranges::sort(stuck, std::greater{}, [](const auto& job) { return job->id.load(std::memory_order_relaxed); });
    for (const outcome_ptr<job_state>& job : stuck) {
        job->cancel();
        while (!job->ready.is_open() && worker_at(0).run_one()) {}
    }
    for (const outcome_ptr<job_state>& job : stuck) simulate_until(job->ready.open_flag());
    throw deadlock{message};
}

} // namespace millrace::detail
