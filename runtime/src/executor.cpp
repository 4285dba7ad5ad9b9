#include "error_sink.hpp"
#include "scheduler.hpp"

#include <millrace/runtime/executor.hpp>

#include <condition_variable>

namespace millrace {
namespace {

/// The driver of an executor without I/O: a counting semaphore.
class plain_parker final : public detail::driver {
public:
    void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {}

    void park() noexcept override {
        std::unique_lock lock{mutex_};
        woken_.wait(lock, [this] { return wake_ups_ != 0; });
        --wake_ups_;
    }

    void wake() noexcept override {
        {
            const std::lock_guard guard{mutex_};
            ++wake_ups_;
        }
        woken_.notify_one();
    }

private:
    std::mutex mutex_;
    std::condition_variable woken_;
    std::size_t wake_ups_ = 0;
};

} // namespace

executor::executor() : executor{executor_options{}} {}

executor::executor(executor_options options)
    : executor{options, [](std::size_t) { return std::make_unique<plain_parker>(); }} {}

executor::executor(executor_options options,
                   const std::function<std::unique_ptr<detail::driver>(std::size_t)>& make_driver) {
    const std::size_t workers = detail::resolve_worker_count(options);
    if (options.threads == 0) options.threads = workers;
    scheduler_ = std::make_unique<detail::scheduler>(options, make_driver(workers));
}

executor::~executor() {
    try {
        shutdown();
    } catch (...) {
        // A task is destroying its own executor. Going on would free the ground under it.
        scheduler_->errors()->report(std::current_exception());
        std::terminate();
    }
}

void executor::shutdown() { scheduler_->shut_down(); }
bool executor::run_for(std::chrono::nanoseconds budget) { return scheduler_->run_for(budget); }
std::size_t executor::thread_count() const noexcept { return scheduler_->worker_count(); }
bool executor::is_free(const void* object, bool writes) const { return scheduler_->accesses().is_free(object, writes); }

void executor::run_to_end(const std::shared_ptr<detail::job_state>& job, task<void> work) {
    scheduler_->block_on(job, std::move(work));
    job->hand_over_failure();
}

void executor::on_unhandled_error(std::function<void(std::exception_ptr)> handler) {
    scheduler_->errors()->replace(std::move(handler));
}

executor_counters executor::counters() const noexcept {
    executor_counters total;
    for (std::size_t index = 0; index < scheduler_->worker_count(); ++index) {
        const detail::worker& each = scheduler_->worker_at(index);
        total.jobs_run += each.jobs_run.value();
        total.steals += each.steals.value();
        total.parks += each.parks.value();
    }
    return total;
}

} // namespace millrace
