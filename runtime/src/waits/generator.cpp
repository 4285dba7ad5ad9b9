#include <millrace/detail/assert.hpp>
#include <millrace/error.hpp>
#include <millrace/runtime/detail/generator_promise.hpp>

namespace millrace::detail {
namespace {

/// The generator that `task` works for, if it may be paused. Where one such generator reads from another, the outer
/// generator is returned. The chain of awaiters up to it must pass no join and no scope, since a pause cannot move
/// those.
generator_promise* generator_to_pause(promise_base& task) noexcept {
    const auto shares_scope = [&task](const promise_base& other) {
        return other.home == task.home && !other.home->wraps_wait_of(other);
    };
    promise_base* at = &task;
    while (!at->is_generator) {
        if (at->join != nullptr || at->awaiter == nullptr || !shares_scope(*at->awaiter)) return nullptr;
        at = at->awaiter;
    }
    generator_promise* found = nullptr;
    for (; at->is_generator && shares_scope(*at); at = at->awaiter) {
        auto* const generator = static_cast<generator_promise*>(at);
        if (generator->closing) return nullptr;
        if (!generator->may_pause) break;
        found = generator;
    }
    return found;
}

/// Whether the user's coroutine behind `consumer` has itself been cancelled.
bool is_caller_cancelled(const promise_base& consumer) noexcept {
    const promise_base* caller = &consumer;
    while (caller != nullptr && caller->forwards)
        caller = caller->join != nullptr ? caller->join->parent : caller->awaiter;
    return caller != nullptr && caller->home->stops_all_of(*caller);
}

} // namespace

std::coroutine_handle<> generator_promise::enter(promise_base& consumer) noexcept {
    promise_base* const paused = std::exchange(paused_at, nullptr);
    refusals = 0;
    if (paused == nullptr) return run_for(consumer);
    for (promise_base* at = paused; at != this; at = at->awaiter) {
        at->home = consumer.home;
        at->refusals = 0;
    }
    awaiter = &consumer;
    home = consumer.home;
    paused->doing.set(activity::running);
    consumer.doing.wait_for(*this);
    return transfer(*paused);
}

std::coroutine_handle<> generator_promise::resume_for(promise_base& consumer, bool holds_value) noexcept {
    running = true;
    const bool has_failed = failure != nullptr;
    // A race that is lost already would cancel the generator's first wait, and so end it for nothing.
    refused_ = (has_failed && consumer.home->stop_requested()) || race_claim{consumer}.lost();
    if (!refused_ && !holds_value && !handle().done()) return enter(consumer);
    awaiter = &consumer;
    if (refused_) note_refused_wait(consumer);
    if (may_continue_inline()) return transfer(consumer);
    consumer.doing.set(activity::yielding);
    reschedule(consumer);
    return std::noop_coroutine();
}

std::coroutine_handle<> generator_promise::close_for(promise_base& consumer) noexcept {
    running = closing = true;
    return enter(consumer);
}

void generator_promise::end_turn(bool holds_value) {
    running = false;
    awaiter->doing.end_wait();
    if (std::exchange(refused_, false) || paused_at != nullptr) throw cancelled{};
    if (holds_value) {
        if (!closing && !claim_races(*awaiter)) throw cancelled{};
        return;
    }
    MILLRACE_ASSERT(handle().done(), "G1");
    if (!failure) return;
    // Thrown again, a cancel would end a consumer that nobody has cancelled, and in silence.
    if (std::exchange(failure_seen_, true) && is_cancellation(failure)) {
        throw usage_error{"this generator cannot go on, since a cancel or a timeout of an earlier next() has ended it; "
                          "to wait for it again and again, read it in a job that sends to a channel"};
    }
    std::rethrow_exception(failure);
}

std::coroutine_handle<> pause_generator::pause(promise_base& task) noexcept {
    generator_promise* const generator = task.home->stop_requested() ? generator_to_pause(task) : nullptr;
    if (generator == nullptr) return transfer(task);
    promise_base& consumer = *generator->awaiter;
    if (policy_ == pause_on::cancel_of_next && is_caller_cancelled(consumer)) return transfer(task);
    paused_ = generator;
    generator->paused_at = &task;
    return transfer(consumer);
}

void pause_generator::await_resume() const {
    if (paused_ == nullptr || paused_->closing) throw cancelled{};
}

} // namespace millrace::detail
