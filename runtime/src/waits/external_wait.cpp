#include "scheduler/worker.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/error.hpp>
#include <millrace/runtime/detail/external_wait.hpp>

#include <utility>

namespace millrace::detail {

bool external_wait::suspend(promise_base& task) {
    if (task_ != nullptr) throw usage_error{"this operation has been awaited already; start another"};
    task_ = &task;
    refused_ = policy_ == on_cancel::give_up && task.home->stop_requested();
    if (refused_) {
        note_refused_wait(task);
    } else if (begin_and_publish(task)) {
        return true;
    }
    if (may_continue_inline()) return false;
    task.doing.set(activity::yielding);
    reschedule(task);
    return true;
}

/// False if the work is complete already, so that nobody else will resume the task.
bool external_wait::begin_and_publish(promise_base& task) {
    trace_tap* const tap = worker::open_tap();
    const std::int64_t began_ns = tap != nullptr ? trace_event::now_ns() : 0; // A cached read is over within begin().
    begin();
    if (tap != nullptr) [[unlikely]]
        trace_wait(*tap, *this, note_, began_ns);
    if (phase_.load(std::memory_order_acquire) == phase::complete) return false;
    on_stop = [](stop_hook& self) noexcept {
        MILLRACE_ASSERT(static_cast<external_wait&>(self).subscribed_, "X2");
        static_cast<external_wait&>(self).abort();
    };
    subscribed_ = policy_ == on_cancel::give_up;
    if (subscribed_) task.home->subscribe(*this);
    note_.source = this;
    task.doing.wait_for(note_);
    // Pairs with complete(): whichever exchange comes second resumes the task. Publishing comes
    // last, since another worker may destroy this object at once.
    return phase_.exchange(phase::suspended, std::memory_order_acq_rel) != phase::complete;
}

void external_wait::complete() noexcept {
    note_.over.store(true, std::memory_order_relaxed);
    if (phase_.exchange(phase::complete, std::memory_order_acq_rel) == phase::suspended) schedule(*task_);
}

void external_wait::settle() {
    if (task_ != nullptr) task_->doing.end_wait();
    if (refused_) throw cancelled{};
    MILLRACE_ASSERT(task_ == nullptr || is_complete(), "X1");
    if (trace_tap* const tap = worker::open_tap()) [[unlikely]]
        trace_wait_end(*tap, note_);
    if (subscribed_) task_->home->unsubscribe(*this);
    subscribed_ = false;
}

} // namespace millrace::detail
