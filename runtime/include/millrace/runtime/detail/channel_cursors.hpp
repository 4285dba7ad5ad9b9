#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/gated_word.hpp>
#include <millrace/runtime/detail/promise.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace millrace::detail {

/// Which positions of a channel have been claimed. A sender or a receiver claims a position with a single
/// compare-and-swap, and each side has a cache line of its own.
///
///            63 .......... 24   23 .......... 2      1       0
///     tail   next to send       reservations       closed   gate
///     head   next to receive                                gate
///
/// A position stands in the top bits, so it wraps round, and the difference of two positions is correct as a signed
/// number.
///
/// Q1: each position is claimed by one sender and then by one receiver, so the head never passes the tail.
class channel_cursors {
public:
    using position = std::uint64_t;
    static constexpr unsigned position_shift = 24;
    static constexpr position step = position{1} << position_shift;
    /// This is far more values than memory holds, and few enough that differences of positions do not overflow.
    static constexpr std::int64_t most_values = std::int64_t{1} << 38U;

    /// Claims the next position to send to, if fewer than `room` are taken or reserved and the channel is open.
    MILLRACE_HOT bool claim_place(word_access access, std::int64_t room, position& claimed) noexcept {
        return tail_.update(access, [&](std::uint64_t& tail) {
            claimed = position_in(tail);
            return has_room(access, std::exchange(tail, tail + step), room);
        });
    }

    /// Claims room as claim_place() does, for a reservation, which gets its position only when it is used.
    bool reserve(word_access access, std::int64_t room) noexcept {
        return tail_.update(access, [&](std::uint64_t& tail) {
            const std::uint64_t before = std::exchange(tail, tail + one_reservation);
            return reservations_in(before) != most_reservations && has_room(access, before, room);
        });
    }

    /// Ends a reservation. If it `is_used` and the channel is open, `claimed` gets its position.
    bool end_reservation(word_access access, bool is_used, std::optional<position>& claimed) noexcept {
        return tail_.update(access, [&](std::uint64_t& tail) {
            MILLRACE_ASSERT(reservations_in(tail) != 0, "Q1");
            claimed = is_used && (tail & closed_bit) == 0 ? std::optional{position_in(tail)} : std::nullopt;
            tail += (claimed ? step : 0) - one_reservation;
            return true;
        });
    }

    /// Claims `count` positions to receive from, starting at `claimed`, if senders have claimed as many.
    MILLRACE_HOT bool claim_values(word_access access, std::int64_t count, position& claimed) noexcept {
        return head_.update(access, [&](std::uint64_t& head) {
            claimed = std::exchange(head, head + static_cast<position>(count) * step);
            return seen_tail_.is_ahead_of(claimed, count, tail_, access);
        });
    }

    /// The caller must hold the lock.
    void close() noexcept {
        tail_.update(word_access::locked, [](std::uint64_t& tail) { return (tail |= closed_bit) != 0; });
    }

    // These are exact under the lock, and otherwise only a snapshot that may be stale.
    [[nodiscard]] bool closed() const noexcept { return (tail_.value() & closed_bit) != 0; }
    [[nodiscard]] position head() const noexcept { return head_.value(); }
    [[nodiscard]] std::int64_t reservations() const noexcept { return reservations_in(tail_.value()); }
    [[nodiscard]] std::int64_t size() const noexcept {
        const position tail = position_in(tail_.value()); // Read first, so that the size never seems too large.
        return std::max<std::int64_t>(distance(head(), tail), 0);
    }

    [[nodiscard]] std::array<gated_word*, 2> words() noexcept { return {&tail_, &head_}; }

private:
    static constexpr std::uint64_t closed_bit = 2;
    static constexpr std::uint64_t one_reservation = 4;
    static constexpr std::int64_t most_reservations = step / one_reservation - 1;

    static position position_in(std::uint64_t word) noexcept { return word & ~(step - 1); }
    static std::int64_t reservations_in(std::uint64_t tail) noexcept {
        return static_cast<std::int64_t>(tail % step / one_reservation);
    }
    static std::int64_t distance(position from, position to) noexcept {
        return static_cast<std::int64_t>(to - from) >> position_shift;
    }

    /// What one side last saw of the other's cursor, which can only have moved on since. The side reads the real cursor
    /// again only when the remembered value is not far enough ahead. The values themselves are handed over by their
    /// slots, so no memory order is needed here.
    class sighting {
    public:
        MILLRACE_HOT bool is_ahead_of(position start, std::int64_t count, const gated_word& cursor,
                                      word_access access) noexcept {
            return distance(start, seen_.load(std::memory_order_relaxed)) >= count ||
                   look_again(start, cursor, access) >= count;
        }

    private:
        /// The faster side of a stream soon catches up with the slower side. The two would then share every cache line,
        /// or the faster side would be suspended and woken for a handful of values. So the faster side first lets the
        /// other get ahead.
        [[gnu::noinline]] std::int64_t look_again(position start, const gated_word& cursor,
                                                  word_access access) noexcept {
            constexpr std::int64_t stride = 32;
            position now = position_in(cursor.value());
            if (distance(start, now) < stride && is_streaming_.load(std::memory_order_relaxed) &&
                access == word_access::lock_free && has_time_to_spin()) {
                back_off(0);
                now = position_in(cursor.value());
            }
            const position before = seen_.load(std::memory_order_relaxed);
            is_streaming_.store(distance(before, now) >= stride, std::memory_order_relaxed);
            seen_.store(now, std::memory_order_relaxed);
            return distance(start, now);
        }

        atomic<position> seen_{0};
        std::atomic<bool> is_streaming_{false};
    };

    MILLRACE_HOT bool has_room(word_access access, std::uint64_t tail, std::int64_t room) noexcept {
        const position head_if_full = position_in(tail) - static_cast<position>(room - reservations_in(tail)) * step;
        return (tail & closed_bit) == 0 && seen_head_.is_ahead_of(head_if_full, 1, head_, access);
    }

    // Padding, and not alignas, since a channel may lie in a coroutine's frame.
    using padding = std::array<std::byte, cache_line_bytes>;
    [[maybe_unused]] padding before_senders_;
    gated_word tail_;
    sighting seen_head_;
    [[maybe_unused]] padding between_;
    gated_word head_;
    sighting seen_tail_;
    [[maybe_unused]] padding after_receivers_;
};

} // namespace millrace::detail
