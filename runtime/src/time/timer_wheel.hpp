#pragma once

#include <millrace/runtime/detail/sync.hpp>
#include <millrace/runtime/detail/timer_entry.hpp>

#include <array>

namespace millrace::detail {

/// One worker's timers. Adding and removing a timer take constant time, and any thread may do either.
///
/// A deadline is cut into ticks, and its tick into digits of six bits. A timer lies at the level of the highest
/// digit in which its tick differs from the wheel's, in the slot that this digit names:
///
///     the wheel's tick   ... 07 | 12 | 30
///     a timer's tick     ... 07 | 12 | 45      level 0, slot 45
///     another's          ... 07 | 20 | 03      level 1, slot 20; it moves down when that slot is due
///
/// So the first occupied slot of the lowest occupied level holds the earliest timer. Each slot remembers the
/// earliest deadline that it was given, so a timer expires at its exact deadline, and not at the end of a tick.
///
/// V1: a timer that was added is either removed or taken as due, never both, and is never due early.
class alignas(cache_line_bytes) timer_wheel {
public:
    /// No timer is due before this. Removing a timer leaves the value as it is, so later deadlines cost nobody a
    /// wake-up.
    [[nodiscard]] instant next_expiry() const noexcept { return next_expiry_.load(std::memory_order_seq_cst); }

    /// Returns true if adding the timer has made next_expiry() earlier.
    [[nodiscard]] bool add(timer_entry& timer) noexcept;

    /// False if it is too late: the timer has been taken as due.
    [[nodiscard]] bool remove(timer_entry& timer) noexcept;

    /// Takes timers that are due, in the order of their ticks. Stops after the tick that brings their number to
    /// `enough`.
    [[nodiscard]] linked_list<timer_entry> take_due(instant now, std::size_t enough) noexcept;

private:
    static constexpr unsigned tick_bits = 15; ///< A tick is 33 microseconds.
    static constexpr unsigned digit_bits = 6;
    static constexpr unsigned slots_in_a_level = 1U << digit_bits;
    static constexpr unsigned level_count = (63 - tick_bits) / digit_bits;
    static constexpr std::uint16_t no_slot = level_count * slots_in_a_level;

    struct slot {
        linked_list<timer_entry> timers;
        instant earliest;
    };

    [[nodiscard]] std::uint64_t tick_of(instant deadline) const noexcept;
    [[nodiscard]] std::uint16_t first_slot() const noexcept;
    void place(timer_entry& timer) noexcept;
    void mark_empty(std::uint16_t index) noexcept;

    atomic<instant> next_expiry_{no_deadline}; ///< Alone in its cache line, since idle workers read it in a loop.
    alignas(cache_line_bytes) spin_lock lock_;
    std::uint64_t tick_ = 0; ///< No timer's tick is earlier. It moves only when a slot is due.
    std::array<std::uint64_t, level_count> occupied_{};
    std::array<slot, no_slot> slots_;
};

} // namespace millrace::detail
