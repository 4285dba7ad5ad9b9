#include "jobs/error_sink.hpp"
#include "jobs/job_plan.hpp"
#include "jobs/job_runner.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/job_state.hpp>
#include <millrace/runtime/timer.hpp>

namespace millrace::detail {
namespace {

access_node& accesses_of(job_plan& plan) {
    if (!plan.accesses) plan.accesses = std::make_shared<access_node>();
    return *plan.accesses;
}

} // namespace

job_state::job_state(std::source_location spawned) noexcept : list_links{}, spawned_{spawned} {}

job_state::~job_state() {
    if (failure && errors_ && !failure_seen.load(std::memory_order_relaxed) && !is_cancellation(failure))
        errors_->report(failure, job_runner::origin_of(*this));
    delete plan_;
}

job_plan& job_state::plan() {
    if (plan_ == nullptr) plan_ = new job_plan;
    return *plan_;
}

void job_state::set_name(std::string_view name) { plan().name = name; }
void job_state::add_claim(const access_claim& claim) { accesses_of(plan()).add_claim(claim); }

void job_state::add_dependency(job_state& earlier) {
    job_dependency& added = plan().dependencies.emplace_back();
    added.earlier = outcome_ptr<job_state>::share(&earlier);
    added.later = this;
    plan_->waiting_since_ns = now().time_since_epoch() / std::chrono::nanoseconds{1};
    // A job with no node has no claims and comes after nothing, so it orders nothing.
    if (earlier.plan_ != nullptr && earlier.plan_->accesses) accesses_of(*plan_).come_after(earlier.plan_->accesses);
}

void job_state::set_stop_token(const std::stop_token& stop) {
    if (stop.stop_possible()) plan().on_stop.emplace(stop, job_plan::canceller{this});
}

void job_state::note_seen() noexcept {
    if (plan_->accesses) access_node::job_seen(plan_->accesses);
}

void job_state::hand_over_failure() {
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
}

job_origin job_runner::origin_of(const job_state& job) noexcept {
    job_origin origin;
    origin.id = job.id.load(std::memory_order_relaxed);
    origin.spawned = job.spawned_;
    try {
        if (job.plan_ != nullptr) origin.name = job.plan_->name;
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): an error matters more than its job's name
    }
    return origin;
}

void report_callback_failure(job_state& job) noexcept {
    job.owner->errors()->report(std::current_exception(), job_runner::origin_of(job));
}

bool is_cancellation(const std::exception_ptr& failure) noexcept {
    try {
        std::rethrow_exception(failure);
    } catch (const cancelled&) {
        return true;
    } catch (...) {
        return false;
    }
}

} // namespace millrace::detail
