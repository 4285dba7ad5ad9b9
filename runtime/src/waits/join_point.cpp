#include "scheduler/scheduler.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/join_point.hpp>

namespace millrace::detail {
namespace {

/// Calls `visit(race, child)` for each race that `task` decides by ending, the innermost first.
template <std::invocable<join_point&, promise_base&> Visit>
void for_each_decided_race(promise_base& task, wait_effect effect, Visit visit) noexcept {
    for (promise_base* at = &task; at != nullptr && at->forwards;) {
        if (effect == wait_effect::gives && at->home->shields_wait_of(*at)) return;
        join_point* const join = at->join;
        if (join == nullptr) {
            at = at->awaiter;
        } else if (join->race) {
            visit(*join, *std::exchange(at, join->parent));
        } else {
            return;
        }
    }
}

} // namespace

bool join_point::offer_siblings(promise_base& eldest, std::size_t count) noexcept {
    if (count == 0) return true;
    worker* const self = worker::current_of(eldest.home->owner());
    const bool is_simulated = self != nullptr && self->simulated != nullptr;
    if (self != nullptr && !is_simulated && self->share_forks(*eldest.awaiter, count)) return true;
    if (is_simulated) {
        eldest.doing.set(activity::unstarted);
        schedule(eldest);
    }
    for (promise_base* sibling = eldest.awaiter; sibling != nullptr; sibling = sibling->awaiter) schedule(*sibling);
    return !is_simulated;
}

void join_point::offer_hidden_forks(priority level) noexcept {
    worker& self = *worker::current();
    self.forks_at(level).share_all();
    self.owner().idle().after_push();
}

void join_point::stop_others_if_first(promise_base& child) noexcept {
    {
        const std::lock_guard guard{first_lock};
        const promise_base* const before = first.load(std::memory_order_relaxed);
        if (before != nullptr && before != &child) return;
        first.store(&child, std::memory_order_relaxed);
    }
    children.request_stop();
}

std::coroutine_handle<> join_point::arrive_slowly(promise_base& child) noexcept {
    if (child.awaiter != nullptr && children.level() == priority::background) {
        worker* const self = worker::current();
        if (self != nullptr && self->take_background_fork(*child.awaiter)) return hand_on(child, *child.awaiter);
    }
    // Release publishes these children's values; acquire, in the last to arrive, collects all the others'.
    const std::size_t count = child.ran_before + 1;
    if (pending.fetch_sub(count, std::memory_order_acq_rel) != count) return std::noop_coroutine();
    return transfer(*parent);
}

std::size_t join_point::pick_starter(std::size_t count) noexcept {
    worker* const self = worker::current();
    return self != nullptr ? self->random_below(count) : 0;
}

// Every claim locks from the inside out, and an arrival takes one lock alone, so none can deadlock.
void race_claim::lock() noexcept {
    for_each_decided_race(*task_, effect_, [this](join_point& race, const promise_base& child) {
        race.first_lock.lock();
        const promise_base* const winner = race.first.load(std::memory_order_relaxed);
        lost_ = lost_ || (winner != nullptr && winner != &child);
    });
}

void race_claim::unlock() const noexcept {
    for_each_decided_race(*task_, effect_, [this](join_point& race, promise_base& child) {
        const promise_base* const before = race.first.load(std::memory_order_relaxed);
        MILLRACE_ASSERT(!won_ || before == nullptr || before == &child, "A1");
        if (won_) race.first.store(&child, std::memory_order_relaxed);
        race.first_lock.unlock();
    });
}

} // namespace millrace::detail
