#include "jobs/job_runner.hpp"

#include "jobs/job_group.hpp"
#include "jobs/job_plan.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/local_values.hpp>

namespace millrace::detail {
namespace {

std::atomic<std::uint64_t> unused_job_id{1};

std::uint64_t new_job_id(worker* spawner) noexcept {
    if (spawner == nullptr) return unused_job_id.fetch_add(1, std::memory_order_relaxed);
    if (spawner->next_job_id == spawner->last_job_id) {
        spawner->next_job_id = unused_job_id.fetch_add(job_registry::ids_in_a_run, std::memory_order_relaxed);
        spawner->last_job_id = spawner->next_job_id + job_registry::ids_in_a_run;
    }
    return spawner->next_job_id++;
}

/// Returns a `cancelled` exception or, if there is no memory for its message, a bad_alloc.
std::exception_ptr make_cancellation() noexcept {
    try {
        return std::make_exception_ptr(cancelled{});
    } catch (...) {
        return std::current_exception();
    }
}

} // namespace

void job_state::start(scheduler& on, promise_base& work, job_group* group) {
    worker* const spawner = worker::current();
    owner = &on;
    id.store(new_job_id(on.simulated() != nullptr ? &on.worker_at(0) : spawner), std::memory_order_relaxed);
    values = spawner != nullptr ? spawner->running_values : running_local_values();
    if (values != nullptr) kept_values_ = values->shared_from_this();
    task_ = &work;
    group_ = group;
    scope_.open(group != nullptr ? &group->jobs : nullptr, *this,
                level_.value_or(spawner != nullptr ? spawner->running_level() : priority::normal));
    work.home = &scope_;
    doing_.wait_for(work);
    add_second_owner(); // The executor is an owner until finish().
    try {
        job_runner::enrol(*this);
    } catch (...) {
        work.handle().destroy();
        drop_owner();
        throw;
    }
    job_runner::queue_after_dependencies(*this);
}

void job_runner::claim_accesses(job_state& job) {
    const std::shared_ptr<access_node>& node = job.plan_->accesses;
    access_table& table = job.owner->accesses();
    if (table.is_strict()) {
        // The jobs that the spawner came after have ended, and the spawner knows that.
        const worker* const self = worker::current();
        const auto* spawner = static_cast<const job_state*>(self != nullptr ? self->running_job : nullptr);
        if (spawner != nullptr && spawner->plan_ != nullptr && spawner->plan_->accesses)
            node->come_after_same_as(*spawner->plan_->accesses);
        if (job.group_ != nullptr) job.group_->see_when_joined(node);
    }
    table.claim(node, job.plan_->name);
}

void job_runner::enrol(job_state& job) {
    scheduler& owner = *job.owner;
    const bool has_accesses = job.plan_ != nullptr && job.plan_->accesses;
    if (!owner.jobs().closed()) {
        if (has_accesses) claim_accesses(job);
        if (owner.jobs().add(job)) return;
        if (has_accesses) job.plan_->accesses->withdraw();
    }
    // A running task cannot know that shutdown has begun, so it has broken no rule.
    if (const worker* self = worker::current_of(owner); self != nullptr && self->running_job_id.value() != 0)
        throw cancelled{};
    throw usage_error{"cannot start a job: the executor has been shut down"};
}

void job_runner::queue_after_dependencies(job_state& job) noexcept {
    if (job.plan_ == nullptr || job.plan_->dependencies.empty()) {
        schedule(*job.task_);
        return;
    }
    std::vector<job_dependency>& dependencies = job.plan_->dependencies;
    job.unmet_.store(static_cast<std::uint32_t>(dependencies.size() + 1), std::memory_order_relaxed);
    for (job_dependency& each : dependencies) {
        each.on_open = [](latch_listener& met) noexcept { meet_dependency(*static_cast<job_dependency&>(met).later); };
        if (!each.earlier->ready.listen(each)) meet_dependency(job);
    }
    meet_dependency(job);
}

void job_runner::meet_dependency(job_state& job) noexcept {
    if (job.unmet_.fetch_sub(1, std::memory_order_acq_rel) == 1) schedule(*job.task_);
}

bool job_runner::may_start(job_state& job) noexcept {
    std::exception_ptr& failure = job.task_->failure;
    if (job.plan_ != nullptr) {
        for (const job_dependency& each : job.plan_->dependencies) {
            if (!each.earlier->failure) continue;
            each.earlier->failure_seen.store(true, std::memory_order_relaxed);
            failure = each.earlier->failure;
            return false;
        }
    }
    if (!job.scope_.stop_requested() && !job.owner->jobs().closed()) return true;
    failure = make_cancellation();
    return false;
}

void job_runner::keep_result(job_state& job) noexcept {
    job.failure = std::exchange(job.task_->failure, nullptr);
    try {
        if (!job.failure) job.keep_value(*job.task_);
    } catch (...) {
        job.failure = std::current_exception();
    }
    // A group reports its jobs' failures itself.
    if (job.failure && job.group_ == nullptr) job.errors_ = job.owner->errors();
}

void job_runner::finish(job_state& job) noexcept {
    MILLRACE_ASSERT(job.unmet_.load(std::memory_order_relaxed) == 0, "J1");
    job.doing_.end_wait();
    keep_result(job);
    job.task_->handle().destroy();
    job.scope_.close();
    worker::current()->running_values = nullptr;
    job.kept_values_.reset();
    if (job_plan* const plan = job.plan_) {
        plan->on_stop.reset();
        if (plan->accesses) plan->accesses->job_ended();
        for (job_dependency& each : plan->dependencies) each.earlier = {};
    }
    // Shutdown joins this thread, so it waits for the rest too.
    job.owner->end_job(job);
    job.ready.open();
    job_group* const group = job.group_;
    if (group != nullptr) group->job_ended(job);
    worker::current()->running_job = nullptr;
    // A value that no handle wants goes first: it may use the group's arena, or the joiner's locals.
    job.drop_owner();
    if (group != nullptr) group->drop_hold();
}

std::coroutine_handle<> end_job(promise_base& root) noexcept {
    if (worker::current_of(root.home->owner()) != nullptr) {
        job_runner::finish(job_runner::job_of(root));
    } else {
        schedule(root);
    }
    return std::noop_coroutine();
}

} // namespace millrace::detail
