#pragma once

#include <millrace/runtime/detail/channel_slots.hpp>
#include <millrace/runtime/detail/monitor_alarm.hpp>

#include <vector>

namespace millrace::detail {

/// The inside of a channel. Each step is written once, and serves callers both with and without the lock.
template <std::move_constructible T>
class channel_queue {
    /// A claim cannot be taken back, so a value whose move may throw travels in a box.
    static constexpr bool is_boxed = !std::is_nothrow_move_constructible_v<T>;
    using stored = std::conditional_t<is_boxed, std::unique_ptr<T>, T>;
    using position = channel_cursors::position;

public:
    explicit channel_queue(std::size_t capacity) noexcept : capacity_{at_most_all(capacity)} {}

    static std::int64_t at_most_all(std::size_t count) noexcept {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(count, channel_cursors::most_values));
    }

    /// `value` is moved from only if this gives true. With no lock it never throws.
    MILLRACE_HOT bool push(word_access access, T& value) {
        if constexpr (is_boxed) {
            if (access == word_access::lock_free || cursors.closed() || occupied() >= room(access)) return false;
            stored box = store(std::move(value));
            return push_stored(access, box);
        } else {
            return push_stored(access, value);
        }
    }

    bool reserve(word_access access) { return cursors.reserve(access, room(access)); }

    /// Ends a reservation by sending `value`, unless `value` is null. Returns false if nothing was sent.
    bool end_reservation(stored* value) noexcept {
        std::optional<position> claimed;
        waits.try_now([&](word_access access) {
            if (!cursors.end_reservation(access, value != nullptr, claimed)) return false;
            if (claimed) slots_.put(*claimed, std::move(*value));
            return true;
        });
        return claimed.has_value();
    }

    /// What pop() leaves for unpack().
    using parcel = std::optional<stored>;
    MILLRACE_HOT bool pop(word_access access, parcel& into) noexcept {
        position claimed = 0;
        if (!cursors.claim_values(access, 1, claimed)) return false;
        into.emplace(slots_.take(claimed));
        return true;
    }

    /// Takes `count` values or none. `into` must have room for them.
    bool pop_many(word_access access, std::int64_t count, std::vector<stored>& into) noexcept {
        position at = 0;
        if (!cursors.claim_values(access, count, at)) return false;
        for (; count != 0; --count, at += channel_cursors::step) into.push_back(slots_.take(at));
        return true;
    }
    using parcels = std::vector<stored>;

    static stored store(T&& value) {
        if constexpr (is_boxed) {
            return std::make_unique<T>(std::move(value));
        } else {
            return std::move(value);
        }
    }
    // Copying the optional whole would read as one word what was written as two, which stalls the processor.
    MILLRACE_HOT static std::optional<T> unpack(parcel& taken) {
        if (!taken) return std::nullopt;
        if constexpr (is_boxed) {
            return std::optional<T>{std::in_place, std::move(**taken)};
        } else {
            return std::optional<T>{std::in_place, std::move(*taken)};
        }
    }
    static std::vector<T> unpack(parcels& taken) {
        if constexpr (is_boxed) {
            std::vector<T> values;
            values.reserve(taken.size());
            for (stored& box : taken) values.push_back(std::move(*box));
            return values;
        } else {
            return std::move(taken);
        }
    }

    /// Returns when a receive_many first saw the value that is now the oldest. The caller must hold the lock.
    instant oldest_seen_at(const monitor_alarm& clock) noexcept {
        if (std::exchange(oldest_, cursors.head()) != cursors.head()) oldest_seen_at_ = clock.now();
        return oldest_seen_at_;
    }

    channel_cursors cursors;
    /// Room beyond the capacity, for the batches that are gathering. The lock guards this.
    std::int64_t batch_room = 0;

private:
    [[nodiscard]] std::int64_t occupied() const noexcept { return cursors.size() + cursors.reservations(); }

    MILLRACE_HOT bool push_stored(word_access access, stored& value) {
        position claimed = 0;
        if (!cursors.claim_place(access, room(access), claimed)) return false;
        slots_.put(claimed, std::move(value));
        return true;
    }

    /// How many places may be occupied. Under the lock, the ring first grows if its size is the only limit that has
    /// been reached.
    MILLRACE_HOT std::int64_t room(word_access access) {
        return access == word_access::lock_free ? lock_free_room_.load(std::memory_order_relaxed) : make_room();
    }
    std::int64_t make_room() {
        const std::int64_t allowed = capacity_ + batch_room;
        if (slots_.count() < allowed && occupied() == slots_.count() && !cursors.closed()) {
            slots_.grow(cursors.head(), cursors.size());
            lock_free_room_.store(std::min(capacity_, slots_.count()), std::memory_order_relaxed);
        }
        return std::min(allowed, slots_.count());
    }

    std::int64_t capacity_;
    position oldest_ = 1; ///< No position is odd.
    instant oldest_seen_at_;
    atomic<std::int64_t> lock_free_room_{0}; ///< This only grows, so a stale value merely sends its reader to the lock.
    channel_slots<stored> slots_;

public:
    /// Senders wait in the monitor's first line, receivers in its second, and batch receivers in `any`. The monitor is
    /// the last member, since its destructor waits for the last holder of the lock.
    monitor waits{"room in a channel", "a value from a channel", nullptr, cursors.words()};
};

} // namespace millrace::detail
