#include "error_sink.hpp"
#include "scheduler.hpp"

#include <millrace/runtime/detail/job_state.hpp>

namespace millrace::detail {
namespace {

/// The outermost coroutine of a job. Nothing awaits it, and it frees itself.
struct root_task {
    struct promise_type : promise_base {
        promise_type() noexcept {} // NOLINT(modernize-use-equals-default): see task::promise_type
        root_task get_return_object() noexcept {
            self = std::coroutine_handle<promise_type>::from_promise(*this);
            return {this};
        }
        [[nodiscard]] std::suspend_never final_suspend() const noexcept { return {}; }
        void return_void() const noexcept {}
    };
    promise_type* promise;
};

} // namespace

struct job_runner {
    static root_task run(scheduler& owner, std::shared_ptr<job_state> job, task<void> work) {
        bool was_cancelled = false;
        try {
            for (const auto& dependency : job->settings.dependencies) {
                if (!dependency->done()) co_await dependency->until_done();
                dependency->rethrow_failure();
            }
            if (job->scope_.stop_requested()) throw cancelled{};
            co_await work;
        } catch (const cancelled&) {
            job->failure_ = std::current_exception();
            was_cancelled = true;
        } catch (...) {
            job->failure_ = std::current_exception();
        }
        work = {};
        // A group reports its jobs' failures itself.
        if (was_cancelled || job->settings.group) job->seen_.store(true, std::memory_order_relaxed);
        finish(owner, *job);
        job.reset();
        owner.end_job();
    }

    static void finish(scheduler& owner, job_state& job) noexcept {
        job.on_stop_.reset();
        job.on_group_stop_.reset();
        job.scope_.leave_parent();
        owner.accesses().release(job);
        {
            const monitor::guard lock{job.waiters_};
            const std::lock_guard blocked{job.blocked_mutex_};
            job.done_.store(true, std::memory_order_seq_cst);
        }
        job.blocked_.notify_all();
        if (const auto group = std::move(job.settings.group)) group->job_ended(job.failure_);
    }

    static void start(scheduler& owner, const std::shared_ptr<job_state>& job, task<void> work) {
        const job_settings& settings = job->settings;
        const worker* spawner = worker::current();
        promise_base& root = *run(owner, job, std::move(work)).promise;
        bool begun = false;
        try {
            owner.begin_job();
            begun = true;
            owner.accesses().claim(*job);
        } catch (...) {
            root.self.destroy();
            if (begun) owner.end_job();
            throw;
        }
        job->errors_ = owner.errors();
        job->scope_.nest_in(owner.root(),
                            settings.level.value_or(spawner != nullptr ? spawner->running_level() : priority::normal));
        if (settings.stop.stop_possible()) job->on_stop_.emplace(settings.stop, job_state::canceller{job.get()});
        if (settings.group) job->on_group_stop_.emplace(settings.group_stop, job_state::canceller{job.get()});
        root.home = &job->scope_;
        schedule(root);
    }
};

void start_job(scheduler& owner, const std::shared_ptr<job_state>& job, task<void> work) {
    job_runner::start(owner, job, std::move(work));
}

job_state::~job_state() {
    if (failure_ && !seen_.load(std::memory_order_relaxed)) errors_->report(failure_);
}

void job_state::block_until_done() {
    if (done()) return;
    std::unique_lock lock{blocked_mutex_};
    blocked_.wait(lock, [this] { return done(); });
}

void job_state::hand_over_failure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void job_state::rethrow_failure() {
    if (!failure_) return;
    seen_.store(true, std::memory_order_relaxed);
    std::rethrow_exception(failure_);
}

} // namespace millrace::detail
