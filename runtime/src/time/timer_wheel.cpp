#include "time/timer_wheel.hpp"

#include <millrace/detail/assert.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace millrace::detail {

/// A deadline in the past belongs to the wheel's present tick.
std::uint64_t timer_wheel::tick_of(instant deadline) const noexcept {
    const std::int64_t ns = std::chrono::nanoseconds{deadline.time_since_epoch()}.count();
    return std::max(static_cast<std::uint64_t>(std::max<std::int64_t>(ns, 0)) >> tick_bits, tick_);
}

std::uint16_t timer_wheel::first_slot() const noexcept {
    for (unsigned level = 0; level != level_count; ++level) {
        if (occupied_[level] != 0)
            return static_cast<std::uint16_t>(level * slots_in_a_level + std::countr_zero(occupied_[level]));
    }
    return no_slot;
}

void timer_wheel::place(timer_entry& timer) noexcept {
    const std::uint64_t tick = tick_of(timer.deadline);
    const auto level = static_cast<unsigned>(std::bit_width((tick ^ tick_) | 1U) - 1) / digit_bits;
    const auto digit = static_cast<unsigned>(tick >> (level * digit_bits)) % slots_in_a_level;
    timer.slot = static_cast<std::uint16_t>(level * slots_in_a_level + digit);
    slot& home = slots_[timer.slot];
    home.earliest = home.timers.empty() ? timer.deadline : std::min(home.earliest, timer.deadline);
    home.timers.push_back(timer);
    occupied_[level] |= std::uint64_t{1} << digit;
}

void timer_wheel::mark_empty(std::uint16_t index) noexcept {
    occupied_[index / slots_in_a_level] &= ~(std::uint64_t{1} << (index % slots_in_a_level));
}

bool timer_wheel::add(timer_entry& timer) noexcept {
    timer.wheel = this;
    const std::lock_guard guard{lock_};
    place(timer);
    if (timer.deadline >= next_expiry_.load(std::memory_order_relaxed)) return false;
    // The store is sequentially consistent, as the first half of the alarm protocol (V2).
    next_expiry_.store(timer.deadline, std::memory_order_seq_cst);
    return true;
}

bool timer_wheel::remove(timer_entry& timer) noexcept {
    const std::lock_guard guard{lock_};
    const std::uint16_t index = std::exchange(timer.slot, no_slot);
    if (index == no_slot) return false;
    slots_[index].timers.remove(timer);
    if (slots_[index].timers.empty()) mark_empty(index);
    return true;
}

linked_list<timer_entry> timer_wheel::take_due(instant now, std::size_t enough) noexcept {
    linked_list<timer_entry> due;
    std::size_t count = 0;
    const std::lock_guard guard{lock_};
    std::uint16_t index = first_slot();
    for (; index != no_slot && slots_[index].earliest <= now && count < enough; index = first_slot()) {
        tick_ = tick_of(slots_[index].earliest);
        linked_list<timer_entry> timers = std::exchange(slots_[index].timers, {});
        mark_empty(index);
        while (timer_entry* const timer = timers.pop_front()) {
            MILLRACE_ASSERT(timer->slot == index, "V1");
            if (timer->deadline <= now && tick_of(timer->deadline) == tick_) {
                timer->slot = no_slot;
                due.push_back(*timer);
                ++count;
            } else {
                place(*timer);
            }
        }
    }
    next_expiry_.store(index != no_slot ? slots_[index].earliest : no_deadline, std::memory_order_seq_cst);
    return due;
}

} // namespace millrace::detail
