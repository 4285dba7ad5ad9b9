#include <millrace/runtime/detail/join_point.hpp>
#include <millrace/runtime/detail/monitor.hpp>

namespace millrace::detail {

bool waiter::suspend(promise_base& task, bool has_just_failed) noexcept {
    visit_.emplace(*this, task);
    if (!has_just_failed && policy_ == on_cancel::give_up && task.home->stop_requested()) {
        visit_->stage = phase::cancelled;
        note_refused_wait(task);
    } else if (!serve_or_queue(has_just_failed)) {
        return true;
    }
    return give_way(task);
}

/// Call this for a wait that is already over. Now and then it suspends the task anyway, so that other tasks can run.
bool waiter::give_way(promise_base& task) noexcept {
    if (may_continue_inline()) return false;
    if (!visit_) visit_.emplace(*this, task);
    task.doing.set(activity::yielding);
    reschedule(task);
    return true;
}

/// True once the wait is over: it has what it wanted, its attempt threw, or it has lost a race.
bool waiter::try_serve() noexcept {
    race_claim claim{*visit_->task, effect()};
    if (claim.lost() && policy_ == on_cancel::give_up) {
        visit_->stage = phase::cancelled;
        return true;
    }
    try {
        if (!attempt()) return false;
    } catch (...) {
        visit_->failure = std::current_exception();
    }
    if (!claim.lost()) claim.win();
    visit_->stage = phase::served;
    return true;
}

bool waiter::try_on_arrival() noexcept {
    const bool must_queue = monitor_->is_gated() && line_ != wait_line::any && !monitor_->queue(line_).empty();
    return !must_queue && try_serve();
}

/// True if the wait is over. An attempt that fails changes nothing, so it unlocks without serving (M3).
bool waiter::serve_or_queue(bool has_just_failed) noexcept {
    monitor& at = *monitor_;
    visit& state = *visit_;
    bool over = false;
    if (!has_just_failed) {
        at.lock();
        over = try_on_arrival();
        if (!over) at.unlock();
    }
    if (!over) {
        // Outside the monitor's lock, which the hook takes (C2).
        state.on_stop = [](stop_hook& self) noexcept { static_cast<visit&>(self).owner->cancel(); };
        state.subscribed = policy_ == on_cancel::give_up;
        if (state.subscribed) state.task->home->subscribe(state);
        at.lock();
        over = state.stage == phase::cancelled || try_on_arrival();
    }
    if (state.stage == phase::served) {
        at.serve_and_unlock();
        return true;
    }
    if (!over) join_line();
    at.unlock();
    return over;
}

void waiter::join_line() noexcept {
    monitor& at = *monitor_;
    visit_->stage = phase::queued;
    at.queue(line_).push_back(*this);
    wait_note& note = visit_->note;
    note.what = line_ != wait_line::first && at.second_purpose_ != nullptr ? at.second_purpose_ : at.first_purpose_;
    note.object = &at;
    note.holder = at.holder_;
    visit_->task->doing.wait_for(note);
}

void waiter::cancel() noexcept {
    monitor& at = *monitor_;
    visit& state = *visit_;
    at.lock();
    const bool was_queued = state.stage == phase::queued;
    const bool held_others_back = was_queued && line_ != wait_line::any && at.queue(line_).front() == this;
    if (was_queued) at.queue(line_).remove(*this);
    if (state.stage != phase::served) state.stage = phase::cancelled;
    state.note.over.store(true, std::memory_order_relaxed);
    if (held_others_back) {
        at.serve_and_unlock();
    } else {
        at.unlock();
    }
    if (was_queued) schedule(*state.task);
}

void waiter::end_visit() {
    visit& state = *visit_;
    state.task->doing.end_wait();
    if (state.subscribed) state.task->home->unsubscribe(state);
    MILLRACE_ASSERT(state.stage != phase::queued, "M1");
    const bool was_cancelled = state.stage == phase::cancelled;
    const std::exception_ptr failure = std::move(state.failure);
    visit_.reset();
    if (was_cancelled) throw cancelled{};
    if (failure) std::rethrow_exception(failure);
}

} // namespace millrace::detail
