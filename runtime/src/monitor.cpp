#include <millrace/runtime/detail/monitor.hpp>

namespace millrace::detail {

bool waiter::try_serve() noexcept {
    try {
        if (!attempt()) return false;
    } catch (...) {
        failure_ = std::current_exception();
    }
    phase_ = phase::served;
    return true;
}

bool waiter::suspend(promise_base& task) noexcept {
    task_ = &task;
    phase_ = phase::arriving;
    if (policy_ == on_cancel::give_up && task.home->stop_requested()) {
        phase_ = phase::cancelled;
        return false;
    }
    bool served = false;
    {
        const monitor::guard lock{*monitor_};
        served = try_serve();
    }
    if (served) {
        if (may_continue_inline()) return false;
        reschedule(task);
        return true;
    }
    if (policy_ == on_cancel::give_up) {
        // Outside the monitor's lock, which the hook takes (C2).
        hook_.owner = this;
        hook_.on_stop = [](stop_hook& self) noexcept { static_cast<hook&>(self).owner->cancel(); };
        subscribed_ = true;
        task.home->subscribe(hook_);
    }
    const monitor::guard lock{*monitor_};
    if (phase_ == phase::cancelled || try_serve()) return false;
    phase_ = phase::queued;
    monitor_->queue(line_).push_back(*this);
    return true;
}

void waiter::cancel() noexcept {
    bool was_queued = false;
    {
        const monitor::guard lock{*monitor_};
        if (phase_ == phase::served) return;
        was_queued = phase_ == phase::queued;
        if (was_queued) monitor_->queue(line_).remove(*this);
        phase_ = phase::cancelled;
    }
    if (was_queued) schedule(*task_);
}

void waiter::await_resume() {
    if (std::exchange(subscribed_, false)) task_->home->unsubscribe(hook_);
    if (phase_ == phase::cancelled) throw cancelled{};
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void monitor::serve_and_unlock() noexcept {
    linked_list<waiter> served;
    // Serving one line can unblock another: a receiver makes room for a sender.
    for (bool progress = true; progress;) {
        progress = false;
        for (const wait_line line : {wait_line::first, wait_line::second, wait_line::any}) {
            for (waiter* at = queue(line).front(); at != nullptr;) {
                waiter& candidate = *std::exchange(at, at->next);
                if (candidate.try_serve()) {
                    queue(line).remove(candidate);
                    served.push_back(candidate);
                    progress = true;
                } else if (line != wait_line::any) {
                    break;
                }
            }
        }
    }
    mutex_.unlock();
    while (const waiter* woken = served.pop_front()) schedule(*woken->task_);
}

} // namespace millrace::detail
