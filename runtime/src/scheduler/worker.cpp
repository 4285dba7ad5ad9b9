#include "scheduler/worker.hpp"

#include "jobs/job_runner.hpp"
#include "scheduler/scheduler.hpp"

#include <chrono>
#include <limits>
#include <utility>

namespace millrace::detail {

#ifdef MILLRACE_INLINE_THREAD_LOCAL
[[gnu::tls_model("initial-exec")]] constinit thread_local worker_core* this_worker = nullptr;
#else
namespace {
thread_local worker_core* this_worker = nullptr;
}
worker_core* current_worker() noexcept { return this_worker; }
#endif

worker::binding::binding(worker& bound) noexcept : before_{std::exchange(this_worker, &bound)} {}
worker::binding::~binding() { this_worker = before_; }

worker::worker(scheduler& owner, std::size_t index)
    : worker_core{owner.idle().counts()}, simulated{owner.io().simulated()}, owner_{owner}, index_{index},
      random_{static_cast<std::minstd_rand::result_type>(index + 1)}, background_due_{background_turns} {
    if (simulated == nullptr) return;
    inline_waits_left = 0;
    // Ids show in traces and dumps, so they must not depend on what the process did before (Z1).
    next_job_id = 1;
    last_job_id = std::numeric_limits<std::uint64_t>::max();
}

bool worker::has_queued_work() const noexcept {
    return !forks[0].empty() || !ready_[0].empty() || !forks[1].empty() || !ready_[1].empty();
}

bool worker::share_forks(promise_base& first, std::size_t count) noexcept {
    fork_stack& stack = forks_at(first.home->level());
    if (!stack.push_shared(first, count)) return false;
    if (idle_workers->load(std::memory_order_seq_cst) != 0) {
        owner_.idle().after_push();
    } else if (++shared_in_a_row_ > shared_forks_before_hiding && owner_.may_hide_forks()) {
        stack.start_hiding();
    }
    return true;
}

bool worker::take_background_fork(const promise_base& task) noexcept {
    constexpr std::chrono::microseconds longest_stretch{50};
    return spin_clock::now() - background_began_ < longest_stretch && take_fork(&task, priority::background);
}

void worker::push_ready(promise_base& task, bool wake_others) noexcept {
    const priority level = task.home->level();
    if (!ready_at(level).push(&task)) [[unlikely]]
        owner_.injected(level).push(task);
    if (wake_others && !between_jobs_) {
        owner_.idle().after_push();
    } else {
        owes_wake_ = true;
    }
}

void worker::run_next(promise_base& task) noexcept {
    if (next_ == nullptr) {
        next_ = &task;
    } else {
        push_ready(task, true);
    }
}

// The count runs on from task to task, since a loop may spread its waits over the children that it forks. The count is
// random so that no loop can keep in step with the turns at which other queues come first.
bool worker::may_continue_inline() noexcept {
    if (inline_waits_left-- != 0) return true;
    renew_inline_waits();
    return false;
}

// A simulation lets others run at about every second wait, since on a real machine they may run at any wait.
[[gnu::noinline]] void worker::renew_inline_waits() noexcept {
    inline_waits_left = static_cast<unsigned>(simulated != nullptr ? random_below(3) : 48 + random_below(32));
}

inline void worker::run(promise_base& task) noexcept {
    if (owes_wake_) [[unlikely]] {
        owes_wake_ = false;
        if (owner_.idle().anyone_asleep() && owner_.has_queued_work()) owner_.idle().after_push();
    }
    busy.start();
    turns.add();
    running_level_ = task.home->level();
    if (running_level_ == priority::background) {
        // Background work has its turn now: the next normal job must not wait for a second background job.
        background_due_ = turns.value() + background_turns;
        background_began_ = spin_clock::now();
    }
    running_job = &task.home->job();
    running_values = task.home->inherited().values;
    running_job_id.set(running_job->id.load(std::memory_order_relaxed));
    between_jobs_ = false;
    if (tap->is_open()) [[unlikely]]
        trace_run(*tap, task);
    if (job_runner::admit(task)) next_ = &task;
    while (next_ != nullptr) {
        transfers = 0;
        std::exchange(next_, nullptr)->handle().resume();
    }
    tap->mark(trace_kind::run_ends);
    between_jobs_ = true;
    running_job = nullptr;
    running_values = nullptr;
    running_job_id.set(0);
}

bool worker::run_one() noexcept {
    promise_base* task = simulated != nullptr ? find_by_seed() : find();
    if (task != nullptr) run(*task);
    return task != nullptr;
}

void worker::run_until(const atomic<bool>& finished) noexcept {
    while (!finished.load(std::memory_order_acquire)) {
        promise_base* task = find();
        if (task == nullptr) [[unlikely]] {
            busy.stop();
            // Pushers skip their wake-up while we search or are being woken: we pass it on (W1).
            owes_wake_ = true;
            task = spin(finished);
        }
        if (task != nullptr) {
            run(*task);
            continue;
        }
        tap->mark(trace_kind::sleep_begins);
        const bool has_slept = owner_.idle().sleep_unless([&] {
            poll(driver::urgency::idle);
            if (owner_.may_have_work() || finished.load(std::memory_order_seq_cst)) return true;
            owner_.time().before_park();
            return false;
        });
        tap->mark(trace_kind::sleep_ends);
        if (!has_slept) continue;
        parks.add();
        owner_.time().after_park();
    }
    busy.stop();
}

} // namespace millrace::detail
