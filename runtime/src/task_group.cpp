#include "error_sink.hpp"
#include "scheduler.hpp"

#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace {
namespace {

bool is_cancellation(const std::exception_ptr& failure) noexcept {
    try {
        std::rethrow_exception(failure);
    } catch (const cancelled&) {
        return true;
    } catch (...) {
        return false;
    }
}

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

class task_group::state final : public detail::job_observer {
public:
    state(detail::scheduler& on, bool reports_survivors) : owner{on}, arena{reports_survivors}, errors_{on.errors()} {}
    ~state() {
        if (failure_ && !seen_) errors_->report(failure_);
    }

    void add_job() {
        const detail::monitor::guard lock{monitor_};
        refuse_if_finished();
        ++holds_;
    }

    void set_clean_up(std::function<void()>& clean_up) {
        const detail::monitor::guard lock{monitor_};
        refuse_if_finished();
        clean_up_.swap(clean_up);
    }

    // A job that was cancelled on its own does not fail the group.
    void job_ended(const std::exception_ptr& failure) noexcept override {
        if (failure && !is_cancellation(failure)) fail(failure);
        drop_hold();
    }

    /// The group itself holds it open until the first call.
    void close() noexcept {
        if (!closed_.exchange(true)) drop_hold();
    }

    task<void> finish() {
        close();
        co_await monitor_.until([this] { return finished_; }, detail::wait_line::first,
                                detail::on_cancel::keep_waiting);
        seen_ = true;
        if (failure_) std::rethrow_exception(failure_);
    }

    detail::scheduler& owner;
    shared_arena arena;
    std::stop_source stop;

private:
    void refuse_if_finished() const {
        if (holds_ == 0) throw usage_error{"this task_group has finished; use a new one"};
    }

    void fail(const std::exception_ptr& failure) noexcept {
        {
            const detail::monitor::guard lock{monitor_};
            if (!failure_) failure_ = failure;
        }
        stop.request_stop();
    }

    void drop_hold() noexcept {
        {
            const detail::monitor::guard lock{monitor_};
            if (--holds_ != 0) return;
        }
        try {
            if (clean_up_) std::exchange(clean_up_, nullptr)();
        } catch (...) {
            fail(std::current_exception());
        }
        const detail::monitor::guard lock{monitor_};
        finished_ = true;
    }

    std::shared_ptr<detail::error_sink> errors_;
    detail::monitor monitor_;
    std::size_t holds_ = 1;
    bool finished_ = false;
    std::function<void()> clean_up_;
    std::exception_ptr failure_;
    std::atomic<bool> closed_{false};
    std::atomic<bool> seen_{false};
};

task_group::task_group(detail::scheduler& owner, bool reports_survivors)
    : state_{std::make_shared<state>(owner, reports_survivors)} {}

task_group::~task_group() {
    cancel();
    state_->close();
}

std::pmr::memory_resource& task_group::arena() const noexcept { return state_->arena; }
void task_group::cancel() const noexcept { state_->stop.request_stop(); }
void task_group::set_clean_up(std::function<void()> clean_up) const { state_->set_clean_up(clean_up); }

void task_group::start(const std::shared_ptr<detail::job_state>& job, task<void> work) const {
    state_->add_job();
    job->settings.group = state_;
    job->settings.group_stop = state_->stop.get_token();
    try {
        detail::start_job(state_->owner, job, std::move(work));
    } catch (...) {
        state_->job_ended(nullptr);
        throw;
    }
}

task<void> task_group::join(std::shared_ptr<state> group) {
    const std::stop_token awaiter = co_await get_stop_token();
    const std::stop_callback pass_on{awaiter, [&] { group->stop.request_stop(); }};
    co_await group->finish();
    if (awaiter.stop_requested()) throw cancelled{};
}

} // namespace millrace
