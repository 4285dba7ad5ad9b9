#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/monitor.hpp>

namespace millrace::detail {

// The gates open just before the unlock. In between, a lock-free wait may end and its task may destroy the monitor, so
// the destructor waits for the lock.
monitor::~monitor() {
    if (!is_gated()) return;
    const std::lock_guard last_holder_has_left{mutex_};
}

void monitor::lock() noexcept {
    mutex_.lock();
    if (!is_gated() || has_waiters()) return;
    for (gated_word* const word : words_) {
        if (word != nullptr) word->close_gate();
    }
}

void monitor::unlock() noexcept {
    if (is_gated() && !has_waiters()) {
        for (gated_word* const word : words_) {
            if (word != nullptr) word->open_gate();
        }
    }
    mutex_.unlock();
}

/// Moves the waiters of one line whose wait is over to `served`. True if there were any.
bool monitor::serve(wait_line line, linked_list<waiter>& served) noexcept {
    bool progress = false;
    for (waiter* at = queue(line).front(); at != nullptr;) {
        waiter& candidate = *std::exchange(at, at->next);
        MILLRACE_ASSERT(candidate.visit_->stage == waiter::phase::queued, "M1");
        if (candidate.try_serve()) {
            queue(line).remove(candidate);
            candidate.visit_->note.over.store(true, std::memory_order_relaxed);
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
    while (has_waiters()) {
        serve(wait_line::first, served);
        while (serve(wait_line::second, served) && serve(wait_line::first, served)) {}
        if (!serve(wait_line::any, served)) break;
    }
    unlock();
    while (const waiter* woken = served.pop_front()) {
        MILLRACE_ASSERT(woken->visit_->task->doing.word() != activity::running, "M2");
        schedule(*woken->visit_->task);
    }
}

} // namespace millrace::detail
