#include "jobs/error_sink.hpp"
#include "jobs/job_group.hpp"
#include "jobs/job_runner.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace {
namespace {

class shared_arena final : public std::pmr::memory_resource {
public:
    explicit shared_arena(bool reports_survivors) noexcept : arena_{reports_survivors} {}

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        const std::lock_guard guard{lock_};
        return arena_.allocate(bytes, alignment);
    }
    void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
        const std::lock_guard guard{lock_};
        arena_.deallocate(memory, bytes, alignment);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    detail::spin_lock lock_;
    scratch_arena arena_;
};

} // namespace

class task_group::state final : public detail::job_group {
public:
    state(detail::scheduler& on, bool reports_survivors) : owner{on}, arena{reports_survivors}, errors_{on.errors()} {}
    state(const state&) = delete;
    state& operator=(const state&) = delete;
    ~state() {
        if (failure_ && !seen_) errors_->report(failure_, culprit_);
    }

    void add_job() {
        std::size_t holds = holds_.load(std::memory_order_relaxed);
        do {
            refuse_if_finished(holds);
        } while (!holds_.compare_exchange_weak(holds, holds + 1, std::memory_order_relaxed));
    }

    void set_clean_up(std::function<void()>& clean_up) {
        const detail::monitor::guard lock{joiners};
        refuse_if_finished(holds_.load(std::memory_order_relaxed));
        clean_up_.swap(clean_up);
    }

    // A job that was cancelled on its own does not fail the group.
    void job_ended(const detail::job_state& job) noexcept override {
        if (job.failure && !detail::is_cancellation(job.failure)) fail(job.failure, detail::job_runner::origin_of(job));
    }

    void see_when_joined(const std::shared_ptr<detail::access_node>& job) override {
        const detail::monitor::guard lock{joiners};
        unseen_jobs_.push_back(job);
    }

    /// The group itself counts as one hold, until the first call of close().
    void close() noexcept {
        if (!closed_.exchange(true)) drop_hold();
    }

    void drop_hold() noexcept override {
        if (holds_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
        const std::shared_ptr<state> last_hold = std::move(unfinished);
        std::function<void()> clean_up;
        {
            const detail::monitor::guard lock{joiners};
            clean_up.swap(clean_up_);
        }
        try {
            if (clean_up) std::exchange(clean_up, nullptr)();
        } catch (...) {
            fail(std::current_exception(), {});
        }
        const detail::monitor::guard lock{joiners};
        finished = true;
    }

    bool has_finished() noexcept {
        const detail::monitor::guard lock{joiners};
        return finished;
    }

    /// Call this once the group has finished.
    void see_outcome() {
        for (const auto& job : unseen_jobs_) detail::access_node::job_seen(job);
        seen_ = true;
        if (failure_) std::rethrow_exception(failure_);
    }

    void fail(const std::exception_ptr& failure, job_origin culprit) noexcept {
        {
            const detail::monitor::guard lock{joiners};
            if (failure_) return;
            failure_ = failure;
            culprit_ = std::move(culprit);
        }
        jobs.request_stop();
        failed.request_stop();
    }

    detail::scheduler& owner;
    shared_arena arena;
    /// The group owns itself until it finishes. Its jobs count as holds, and need no count of their own here.
    std::shared_ptr<state> unfinished;
    bool finished = false;
    std::stop_source failed{std::nostopstate}; ///< It stops the body of a with_group().

private:
    static void refuse_if_finished(std::size_t holds) {
        if (holds == 0) throw usage_error{"this task_group has finished; use a new one"};
    }

    std::shared_ptr<detail::error_sink> errors_;
    std::function<void()> clean_up_;
    std::exception_ptr failure_;
    job_origin culprit_;
    std::vector<std::shared_ptr<detail::access_node>> unseen_jobs_;
    std::atomic<bool> closed_{false};
    std::atomic<bool> seen_{false};
    detail::atomic<std::size_t> holds_{1};
};

task_group::task_group(detail::scheduler& owner, bool reports_survivors)
    : state_{std::make_shared<state>(owner, reports_survivors)}, first_join_{join(state_)} {
    state_->unfinished = state_;
}

task_group::~task_group() {
    cancel();
    state_->close();
}

std::pmr::memory_resource& task_group::arena() const noexcept { return state_->arena; }
void task_group::cancel() const noexcept { state_->jobs.request_stop(); }
void task_group::set_clean_up(std::function<void()> clean_up) const { state_->set_clean_up(clean_up); }

void task_group::start(detail::job_state& job, detail::promise_base& work) const {
    try {
        state_->add_job();
    } catch (...) {
        work.handle().destroy();
        throw;
    }
    try {
        job.start(state_->owner, work, state_.get());
    } catch (...) {
        state_->drop_hold();
        throw;
    }
}

task<void> task_group::join() const { return joined_.exchange(true) ? join(state_) : std::move(first_join_); }

task<void> task_group::join(std::shared_ptr<state> group) {
    detail::scope& home = co_await detail::current_scope{};
    const detail::stop_forwarding pass_on{home, group->jobs};
    group->close();
    co_await group->joiners.until([&] { return group->finished; }, detail::wait_line::first,
                                  detail::on_cancel::keep_waiting);
    group->see_outcome();
    if (home.stop_requested()) throw cancelled{};
}

// Once the body has started, nothing here needs memory, so the jobs are joined whatever happens.
task<void> detail::group_body::run(task_group& group, task<void> body) {
    task_group::state& state = *group.state_;
    state.failed = std::stop_source{};
    scope& home = co_await current_scope{};
    const stop_forwarding pass_on{home, state.jobs};
    std::exception_ptr failure;
    try {
        auto until_a_job_fails = until(state.failed.get_token(), std::move(body));
        co_await until_a_job_fails;
    } catch (...) {
        failure = std::current_exception();
        if (!is_cancellation(failure)) state.fail(failure, {});
        group.cancel();
    }
    if (!state.has_finished()) co_await group.join();
    state.see_outcome();
    if (failure) std::rethrow_exception(failure);
}

} // namespace millrace
