#include "scheduler/scheduler.hpp"

#include "jobs/error_sink.hpp"
#include "scheduler/fence.hpp"
#include "scheduler/platform.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <optional>
#include <system_error>

namespace millrace::detail {
namespace {

void refuse_on_worker(const char* call) {
    if (worker::current() == nullptr) return;
    throw usage_error{std::string{call} + " was called on a worker, which it would block; use co_await there"};
}

} // namespace

/// Makes the calling thread the one worker of a caller-driven executor.
class scheduler::driving {
public:
    explicit driving(scheduler& owner) : owner_{owner}, binding_{owner.worker_at(0)} {
        if (owner.driven_.exchange(true, std::memory_order_acquire)) {
            throw usage_error{"another thread is driving this caller-driven executor; only one may at a time"};
        }
    }
    driving(const driving&) = delete;
    driving& operator=(const driving&) = delete;
    ~driving() {
        owner_.io().poll(0, driver::urgency::flush);
        owner_.worker_at(0).busy.stop();
        owner_.driven_.store(false, std::memory_order_release);
    }

private:
    scheduler& owner_;
    worker::binding binding_;
};

std::size_t resolve_worker_count(const executor_options& options) {
    if (options.threads == caller_driven) return 1;
    // Each worker's queues are made before any thread starts, so a wild count would use up the memory.
    if (options.threads > 8192) throw usage_error{"an executor can have at most 8192 threads"};
    return options.threads != 0 ? options.threads : usable_cpu_count();
}

scheduler::scheduler(const executor_options& options, std::unique_ptr<driver> io)
    : driver_{std::move(io)}, idle_{*driver_, (resolve_worker_count(options) + 1) / 2},
      time_{*driver_, idle_, resolve_worker_count(options)}, spin_{options.spin},
      caller_driven_{options.threads == caller_driven}, jobs_{resolve_worker_count(options)},
      errors_{std::make_shared<error_sink>()},
      memory_{std::make_shared<memory_budget>(options.memory_bytes, resolve_worker_count(options))},
      accesses_{options.strict_conflicts},
      blocking_{caller_driven_ ? 0 : std::max<std::size_t>(options.blocking_threads, 1),
                driver_->simulated() != nullptr} {
    const std::size_t count = resolve_worker_count(options);
    for (std::size_t index = 0; index < count; ++index) workers_.push_back(std::make_unique<worker>(*this, index));
    if (caller_driven_) return;
    if (count > 1) prepare_to_fence_all_threads_if_quick();
    try {
        threads_.reserve(count);
        for (const auto& each : workers_) {
            threads_.emplace_back([this, &self = *each] {
                const worker::binding binding{self};
                self.run_until(drained_);
                driver_->wake(); // Each worker that leaves wakes the next.
            });
            name_thread(threads_.back().native_handle(), "millrace-" + std::to_string(each->index()));
        }
    } catch (const std::system_error& cause) {
        stop_threads();
        throw error{"cannot start " + std::to_string(count) + " worker threads: " + cause.what() +
                    "; ask for fewer threads"};
    } catch (...) {
        stop_threads();
        throw;
    }
}

scheduler::~scheduler() {
    stalls_.stop();
    while (visitors_.load(std::memory_order_acquire) != 0) relax();
}

bool scheduler::has_queued_work() const noexcept {
    return !injected_[0].empty() || !injected_[1].empty() ||
           std::ranges::any_of(workers_, [](const auto& each) { return each->has_queued_work(); });
}

bool scheduler::may_have_work() const noexcept {
    if (has_queued_work()) return true;
    const worker* const self = worker::current();
    const auto hides = [self](const auto& each) { return each.get() != self && each->hides_forks(); };
    return std::ranges::any_of(workers_, hides) && (!fence_all_threads() || has_queued_work());
}

// Preparing may take milliseconds, so it is done on the side, and only for a program that forks much.
bool scheduler::may_hide_forks() noexcept {
    if (worker_count() == 1 || can_fence_all_threads()) return true;
    constexpr unsigned enough_wishes = 1000;
    if (wishes_to_hide_.load(std::memory_order_relaxed) > enough_wishes ||
        wishes_to_hide_.fetch_add(1, std::memory_order_relaxed) != enough_wishes) {
        return false;
    }
    fence_preparation_.run = [](blocking_work& /*self*/) noexcept { prepare_to_fence_all_threads(); };
    try {
        blocking_.submit(fence_preparation_);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): forks then stay shared, which is only slower
    }
    return false;
}

void scheduler::inject(promise_base& task) noexcept {
    visitors_.fetch_add(1, std::memory_order_relaxed);
    injected(task.home->level()).push(task);
    idle_.after_push();
    visitors_.fetch_sub(1, std::memory_order_release);
}

void scheduler::end_job(job_state& job) noexcept {
    if (jobs_.remove(job)) mark_drained();
}

void scheduler::mark_drained() noexcept {
    drained_.store(true, std::memory_order_seq_cst);
    driver_->wake();
}

void scheduler::block_on(job_state& job, promise_base& work) {
    std::optional<driving> drive;
    try {
        refuse_on_worker("block_on");
        if (caller_driven_) drive.emplace(*this);
    } catch (...) {
        work.handle().destroy();
        throw;
    }
    // Read first: another thread may shut the executor down while this one waits.
    const auto deadline = std::chrono::steady_clock::now() + spin_;
    job.start(*this, work);
    if (drive && simulated() != nullptr) {
        if (!simulate_until(job.ready.open_flag())) throw_deadlock();
    } else if (drive) {
        worker_at(0).run_until(job.ready.open_flag());
    } else {
        while (!job.ready.is_open() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        job.ready.block_until_open();
    }
}

bool scheduler::run_for(std::chrono::nanoseconds budget) {
    if (!caller_driven_) throw usage_error{"run_for needs an executor made with .threads = caller_driven"};
    refuse_on_worker("run_for");
    const driving drive{*this};
    const auto start = std::chrono::steady_clock::now();
    while (worker_at(0).run_one() && std::chrono::steady_clock::now() - start < budget) {}
    return jobs_.size() != 0;
}

void scheduler::shut_down() {
    if (worker::current_of(*this) != nullptr) refuse_on_worker("shutdown");
    const std::lock_guard guard{shutdown_mutex_};
    if (jobs_.close()) mark_drained();
    if (caller_driven_) {
        const driving drive{*this};
        if (simulated() != nullptr) {
            // A job that no cancel can end is abandoned, since waiting for it would hang the test. The first try may
            // stop at the time limit instead.
            if (!simulate_until(drained_)) simulate_until(drained_);
            while (worker_at(0).run_one()) {}
        } else {
            worker_at(0).run_until(drained_);
        }
    }
    for (worker_thread& each : threads_) each.join();
    threads_.clear();
    blocking_.stop();
}

void scheduler::stop_threads() noexcept {
    mark_drained();
    for (worker_thread& each : threads_) each.join();
}

std::size_t worker_count(const scheduler& owner) noexcept { return owner.worker_count(); }
driver& driver_of(scheduler& owner) noexcept { return owner.io(); }

} // namespace millrace::detail
