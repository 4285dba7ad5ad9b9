#include "scheduler.hpp"

#include "error_sink.hpp"
#include "platform.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>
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
    : driver_{std::move(io)}, idle_{*driver_, (resolve_worker_count(options) + 1) / 2}, spin_{options.spin},
      caller_driven_{options.threads == caller_driven}, root_{*this, priority::normal},
      errors_{std::make_shared<error_sink>()},
      blocking_{caller_driven_ ? 0 : std::max<std::size_t>(options.blocking_threads, 1)} {
    const std::size_t count = resolve_worker_count(options);
    for (std::size_t index = 0; index < count; ++index) workers_.push_back(std::make_unique<worker>(*this, index));
    if (caller_driven_) return;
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
    while (visitors_.load(std::memory_order_acquire) != 0) relax();
}

bool scheduler::has_queued_work() const noexcept {
    return !injected_[0].empty() || !injected_[1].empty() ||
           std::ranges::any_of(workers_, [](const auto& each) { return each->has_queued_work(); });
}

void scheduler::inject(promise_base& task) noexcept {
    visitors_.fetch_add(1, std::memory_order_relaxed);
    injected(task.home->level()).push(task);
    idle_.after_push();
    visitors_.fetch_sub(1, std::memory_order_release);
}

void scheduler::begin_job() {
    std::size_t seen = jobs_.load(std::memory_order_relaxed);
    do {
        if ((seen & closed_bit) != 0) {
            // A running task cannot know that shutdown has begun, so it has broken no rule.
            if (seen != closed_bit && worker::current_of(*this) != nullptr) throw cancelled{};
            throw usage_error{"cannot start a job: the executor has been shut down"};
        }
    } while (!jobs_.compare_exchange_weak(seen, seen + 1, std::memory_order_relaxed));
}

void scheduler::end_job() noexcept {
    visitors_.fetch_add(1, std::memory_order_relaxed);
    if (jobs_.fetch_sub(1, std::memory_order_acq_rel) == (closed_bit | 1U)) mark_drained();
    visitors_.fetch_sub(1, std::memory_order_release);
}

void scheduler::mark_drained() noexcept {
    drained_.store(true, std::memory_order_seq_cst);
    driver_->wake();
}

void scheduler::block_on(std::shared_ptr<job_state> job, task<void> work) {
    refuse_on_worker("block_on");
    if (caller_driven_) {
        const driving drive{*this};
        start_job(*this, job, std::move(work));
        worker_at(0).run_until(job->done_flag());
    } else {
        // Read first: another thread may shut the executor down while this one waits.
        const auto deadline = std::chrono::steady_clock::now() + spin_;
        start_job(*this, job, std::move(work));
        while (!job->done() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
        job->block_until_done();
    }
}

bool scheduler::run_for(std::chrono::nanoseconds budget) {
    if (!caller_driven_) throw usage_error{"run_for needs an executor made with .threads = caller_driven"};
    refuse_on_worker("run_for");
    const driving drive{*this};
    const auto start = std::chrono::steady_clock::now();
    while (worker_at(0).run_one() && std::chrono::steady_clock::now() - start < budget) {}
    return (jobs_.load(std::memory_order_acquire) & ~closed_bit) != 0;
}

void scheduler::shut_down() {
    if (worker::current_of(*this) != nullptr) refuse_on_worker("shutdown");
    const std::lock_guard guard{shutdown_mutex_};
    if (jobs_.fetch_or(closed_bit, std::memory_order_acq_rel) == 0) mark_drained();
    root_.request_stop();
    if (caller_driven_) {
        const driving drive{*this};
        worker_at(0).run_until(drained_);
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

scheduler& current_scheduler() {
    const worker* self = worker::current();
    if (self == nullptr) throw usage_error{"this thread is not running a task; name the executor or context to use"};
    return self->owner();
}

} // namespace millrace::detail
