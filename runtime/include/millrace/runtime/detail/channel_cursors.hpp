#pragma once

#include <millrace/runtime/detail/gated_word.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace millrace::detail {

/// Which positions of a channel have been claimed. A sender or a receiver claims one with a single compare-and-swap,
/// and each side has a cache line of its own.
///
///            63 .......... 24   23 .......... 2      1       0
///     tail   next to send       reservations       closed   gate
///     head   next to receive                                gate
///
/// A position stands in the top bits, so it wraps round, and the difference of two is right as a signed number.
///
/// H1: each position is claimed by one sender and then by one receiver, so the head never passes the tail.
class channel_cursors {
public:
    using position = std::uint64_t;
    static constexpr unsigned position_shift = 24;
    static constexpr position step = position{1} << position_shift;
    /// Far more values than memory holds, and few enough for differences of positions.
    static constexpr std::int64_t most_values = std::int64_t{1} << 38U;

    /// Claims the next position to send to, if fewer than `room` are taken or reserved and the channel is open.
    MILLRACE_HOT std::optional<position> claim_place(word_access access, std::int64_t room) noexcept {
        position claimed = 0;
        const bool found = tail_.update(access, [&](std::uint64_t& tail) {
            claimed = position_in(tail);
            return has_room(std::exchange(tail, tail + step), room);
        });
        return found ? std::optional{claimed} : std::nullopt;
    }

    /// The same for a reservation, which gets its position only when it is used.
    bool reserve(word_access access, std::int64_t room) noexcept {
        return tail_.update(access, [&](std::uint64_t& tail) {
            const std::uint64_t before = std::exchange(tail, tail + one_reservation);
            return reservations_in(before) != most_reservations && has_room(before, room);
        });
    }

    /// Ends a reservation. If it `is_used` and the channel is open, `claimed` gets its position.
    bool end_reservation(word_access access, bool is_used, std::optional<position>& claimed) noexcept {
        return tail_.update(access, [&](std::uint64_t& tail) {
            claimed = is_used && (tail & closed_bit) == 0 ? std::optional{position_in(tail)} : std::nullopt;
            tail += (claimed ? step : 0) - one_reservation;
            return true;
        });
    }

    /// Claims `count` positions to receive from, if senders have claimed as many, and gives the first.
    MILLRACE_HOT std::optional<position> claim_values(word_access access, std::int64_t count) noexcept {
        position claimed = 0;
        const bool found = head_.update(access, [&](std::uint64_t& head) {
            claimed = std::exchange(head, head + static_cast<position>(count) * step);
            return distance(claimed, seen_tail_.load(std::memory_order_relaxed)) >= count ||
                   distance(claimed, look_at(tail_, seen_tail_)) >= count;
        });
        return found ? std::optional{claimed} : std::nullopt;
    }

    /// Under the lock.
    void close() noexcept {
        tail_.update(word_access::locked, [](std::uint64_t& tail) { return (tail |= closed_bit) != 0; });
    }

    // These are exact under the lock, and otherwise a glance.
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

    /// Each side works from what it last saw of the other's cursor, which can only have moved on since. It looks again
    /// only when that is not enough. The values themselves are handed over by their slots, so no order is needed here.
    static position look_at(const gated_word& cursor, atomic<position>& seen) noexcept {
        const position now = position_in(cursor.value());
        seen.store(now, std::memory_order_relaxed);
        return now;
    }

    MILLRACE_HOT bool has_room(std::uint64_t tail, std::int64_t room) noexcept {
        const std::int64_t for_values = room - reservations_in(tail);
        return (tail & closed_bit) == 0 &&
               (distance(seen_head_.load(std::memory_order_relaxed), position_in(tail)) < for_values ||
                distance(look_at(head_, seen_head_), position_in(tail)) < for_values);
    }

    // Padding, and not alignas, since a channel may lie in a coroutine's frame.
    using padding = std::array<std::byte, cache_line_bytes>;
    [[maybe_unused]] padding before_senders_;
    gated_word tail_;
    atomic<position> seen_head_{0};
    [[maybe_unused]] padding between_;
    gated_word head_;
    atomic<position> seen_tail_{0};
    [[maybe_unused]] padding after_receivers_;
};

} // namespace millrace::detail
