#include <millrace/runtime/detail/join_point.hpp>
#include <millrace/runtime/detail/monitor.hpp>

namespace millrace::detail {

/// True once the wait is over: it has what it wanted, its attempt threw, or it has lost a race.
bool waiter::try_serve() noexcept {
    race_claim claim{*task_};
    if (claim.lost() && policy_ == on_cancel::give_up) {
        phase_ = phase::cancelled;
        return true;
    }
    try {
        if (!attempt()) return false;
    } catch (...) {
        failure_ = std::current_exception();
    }
    if (!claim.lost()) claim.win();
    phase_ = phase::served;
    return true;
}

bool waiter::suspend(promise_base& task) noexcept {
    task_ = &task;
    const bool gives_up = policy_ == on_cancel::give_up && task.home->stop_requested();
    phase_ = gives_up ? phase::cancelled : phase::arriving;
    if (gives_up) note_refused_wait(task);
    if (!gives_up && !serve_or_queue()) return true;
    if (may_continue_inline()) return false;
    task.doing.set(activity::yielding);
    reschedule(task);
    return true;
}

/// True if the wait is over. An attempt that fails changes nothing, so it unlocks without serving (M3).
bool waiter::serve_or_queue() noexcept {
    monitor& at = *monitor_;
    at.mutex_.lock();
    bool over = try_serve();
    if (!over && policy_ == on_cancel::give_up) {
        // Outside the monitor's lock, which the hook takes (C2).
        at.mutex_.unlock();
        hook_.owner = this;
        hook_.on_stop = [](stop_hook& self) noexcept { static_cast<hook&>(self).owner->cancel(); };
        subscribed_ = true;
        task_->home->subscribe(hook_);
        at.mutex_.lock();
        over = phase_ == phase::cancelled || try_serve();
    }
    if (phase_ == phase::served) {
        at.serve_and_unlock();
        return true;
    }
    if (!over) {
        phase_ = phase::queued;
        at.queue(line_).push_back(*this);
        const bool has_own_purpose = line_ == wait_line::second && at.second_purpose_ != nullptr;
        note_.what = has_own_purpose ? at.second_purpose_ : at.first_purpose_;
        note_.object = &at;
        note_.holder = at.holder_;
        note_.over.store(false, std::memory_order_relaxed);
        task_->doing.wait_for(note_);
    }
    at.mutex_.unlock();
    return over;
}

void waiter::cancel() noexcept {
    monitor& at = *monitor_;
    at.mutex_.lock();
    const bool was_queued = phase_ == phase::queued;
    const bool held_others_back = was_queued && line_ != wait_line::any && at.queue(line_).front() == this;
    if (was_queued) at.queue(line_).remove(*this);
    if (phase_ != phase::served) phase_ = phase::cancelled;
    note_.over.store(true, std::memory_order_relaxed);
    if (held_others_back) {
        at.serve_and_unlock();
    } else {
        at.mutex_.unlock();
    }
    if (was_queued) schedule(*task_);
}

void waiter::await_resume() {
    task_->doing.end_wait();
    if (std::exchange(subscribed_, false)) task_->home->unsubscribe(hook_);
    if (phase_ == phase::cancelled) throw cancelled{};
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

/// Moves the waiters of one line whose wait is over to `served`. True if there were any.
bool monitor::serve(wait_line line, linked_list<waiter>& served) noexcept {
    bool progress = false;
    for (waiter* at = queue(line).front(); at != nullptr;) {
        waiter& candidate = *std::exchange(at, at->next);
        if (candidate.try_serve()) {
            queue(line).remove(candidate);
            candidate.note_.over.store(true, std::memory_order_relaxed);
            served.push_back(candidate);
            progress = true;
        } else if (line != wait_line::any) {
            break;
        }
    }
    return progress;
}

void monitor::serve_and_unlock() noexcept {
    linked_list<waiter> served;
    // Serving one line can unblock another: a receiver makes room for a sender. The ordered lines cost
    // one attempt each, so they settle before everyone in `any` is tried.
    do {
        serve(wait_line::first, served);
        while (serve(wait_line::second, served) && serve(wait_line::first, served)) {}
    } while (serve(wait_line::any, served));
    mutex_.unlock();
    while (const waiter* woken = served.pop_front()) schedule(*woken->task_);
}

} // namespace millrace::detail
