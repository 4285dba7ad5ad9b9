#include "diagnostics/dump.hpp"
#include "jobs/error_sink.hpp"
#include "scheduler/plain_parker.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/executor.hpp>

namespace millrace {
namespace {

/// Converted in the usual way, a null plain_function would become a std::function that wraps it, and so would not be
/// null.
template <class Signature>
std::function<Signature> unwrapped(detail::plain_function<Signature> function) noexcept {
    return static_cast<std::function<Signature>&&>(function);
}

} // namespace

executor::executor() : executor{executor_options{}} {}

executor::executor(executor_options options)
    : executor{options, [](std::size_t) { return std::make_unique<detail::plain_parker>(); }} {}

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
        // A task is destroying its own executor. Going on would free the memory that the task is running in.
        scheduler_->errors()->report(std::current_exception());
        std::terminate();
    }
}

void executor::shutdown() { scheduler_->shut_down(); }
bool executor::run_for(std::chrono::nanoseconds budget) { return scheduler_->run_for(budget); }
std::size_t executor::thread_count() const noexcept { return scheduler_->worker_count(); }
bool executor::is_free(const void* object, bool writes) const { return scheduler_->accesses().is_free(object, writes); }

std::vector<task_report> executor::dump() const { return detail::dump_jobs(*scheduler_); }

void executor::run_to_end(detail::job_state& job, detail::promise_base& work) {
    scheduler_->block_on(job, work);
    job.hand_over_failure();
}

void executor::on_unhandled_error(detail::plain_function<void(std::exception_ptr)> handler) {
    if (!handler) {
        set_error_handler(nullptr);
        return;
    }
    set_error_handler([kept = std::move(handler)](const std::exception_ptr& failure, const job_origin& /*origin*/) {
        kept(failure);
    });
}

void executor::set_error_handler(detail::plain_function<void(std::exception_ptr, const job_origin&)> handler) {
    scheduler_->errors()->replace(unwrapped(std::move(handler)));
}

void executor::on_stall(std::chrono::duration<double> limit, detail::plain_function<void(const task_report&)> handler) {
    scheduler_->stalls().replace(limit, unwrapped(std::move(handler)));
}

} // namespace millrace
