#include "time/timekeeper.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>

namespace millrace::detail {

void timekeeper::start(timer_entry& timer) noexcept {
    const instant deadline = timer.deadline;
    if (wheels_[worker_index() % wheels_.size()].add(timer) && idle_.anyone_asleep()) ring_by(deadline);
}

// A batch is small enough for its tasks to run while their frames are still in the cache.
void timekeeper::expire(timer_wheel& wheel, instant now) noexcept {
    constexpr std::size_t batch = 32;
    if (wheel.next_expiry() > now) return;
    linked_list<timer_entry> due = wheel.take_due(now, batch);
    while (timer_entry* const timer = due.pop_front()) {
        MILLRACE_ASSERT(timer->deadline <= now, "V1");
        timer->on_expiry(*timer);
    }
}

void timekeeper::ring_by(instant deadline) noexcept {
    if (deadline >= alarm_.load(std::memory_order_seq_cst)) return;
    const std::lock_guard guard{alarm_mutex_};
    if (deadline >= alarm_.load(std::memory_order_relaxed)) return;
    alarm_.store(deadline, std::memory_order_seq_cst);
    driver_.set_alarm(deadline);
}

void timekeeper::before_park() noexcept {
    instant earliest = no_deadline;
    for (const timer_wheel& wheel : wheels_) earliest = std::min(earliest, wheel.next_expiry());
    ring_by(earliest);
}

void timekeeper::after_park() noexcept {
    if (alarm_.load(std::memory_order_seq_cst) == no_deadline) return;
    const instant time = now();
    {
        const std::lock_guard guard{alarm_mutex_};
        if (time < alarm_.load(std::memory_order_relaxed)) return;
        // Pairs with ring_by(). Whoever has relied on the old alarm wrote its wheel before, and we read it after (V2).
        alarm_.store(no_deadline, std::memory_order_seq_cst);
    }
    for (timer_wheel& wheel : wheels_) expire(wheel, time);
    if (idle_.anyone_asleep()) before_park();
}

} // namespace millrace::detail
