#pragma once

#include <millrace/runtime/detail/channel_cursors.hpp>

#include <memory>

namespace millrace::detail {

/// The ring of a channel's values. It starts empty and doubles, so a large capacity costs nothing until it is used.
///
/// A slot's stamp says whose turn it is. The stamp is the position that may be put in the slot next, plus one while
/// that position's value is in the slot. Whoever has claimed a position waits for its turn, which takes only as long as
/// the thread before it needs to move one value.
///
/// Q2: a slot is touched only by the claimer of the position in its stamp, and the ring is replaced only under the
///     lock, once every claimer has finished.
template <class T>
    requires std::is_nothrow_move_constructible_v<T>
class channel_slots {
public:
    using position = channel_cursors::position;

    channel_slots() noexcept = default;
    channel_slots(const channel_slots&) = delete;
    channel_slots& operator=(const channel_slots&) = delete;
    ~channel_slots() {
        for (std::size_t index = 0; index != count_; ++index) {
            if ((slots_[index].stamp.load(std::memory_order_acquire) & full) != 0)
                std::destroy_at(std::addressof(slots_[index].value));
        }
    }

    [[nodiscard]] std::int64_t count() const noexcept { return static_cast<std::int64_t>(count_); }

    MILLRACE_HOT void put(position claimed, T&& value) noexcept {
        slot& place = wait_for_turn(claimed);
        std::construct_at(std::addressof(place.value), std::move(value));
        place.stamp.store(claimed | full, std::memory_order_release); // The receiver may destroy the channel now.
    }

    MILLRACE_HOT T take(position claimed) noexcept {
        const position next_lap = claimed + count_ * channel_cursors::step;
        slot& place = wait_for_turn(claimed | full);
        T value(std::move(place.value));
        std::destroy_at(std::addressof(place.value));
        place.stamp.store(next_lap, std::memory_order_release);
        return value;
    }

    /// Doubles the ring, which holds `size` values from `head` on. The caller must hold the lock.
    void grow(position head, std::int64_t size) {
        const std::size_t count = std::max<std::size_t>(2 * count_, 2);
        auto larger = std::make_unique<slot[]>(count);
        for (std::size_t offset = 0; offset != count; ++offset) {
            const position at = head + offset * channel_cursors::step;
            slot& place = larger[(at >> channel_cursors::position_shift) & (count - 1)];
            const bool is_full = static_cast<std::int64_t>(offset) < size;
            if (is_full) {
                std::construct_at(std::addressof(place.value), take(at));
            } else if (offset < count_) {
                wait_for_turn(at); // The receiver of the lap before may still be in the old ring (Q2).
            }
            place.stamp.store(is_full ? at | full : at, std::memory_order_relaxed);
        }
        // Opening the gates publishes these, and a claimer reads them only after its claim.
        slots_ = std::move(larger);
        count_ = count;
    }

private:
    static constexpr position full = 1;

    struct slot {
        slot() noexcept {} // NOLINT(modernize-use-equals-default): the value stays unset
        slot(const slot&) = delete;
        slot& operator=(const slot&) = delete;
        ~slot() {} // NOLINT(modernize-use-equals-default)

        atomic<position> stamp;
        union {
            T value;
        };
    };

    /// The acquire pairs with the store that ends put() or take(), and so hands the slot over.
    MILLRACE_HOT slot& wait_for_turn(position stamp) noexcept {
        MILLRACE_ASSERT(count_ != 0, "Q2");
        slot& place = slots_[(stamp >> channel_cursors::position_shift) & (count_ - 1)];
        for (unsigned turn = 0; place.stamp.load(std::memory_order_acquire) != stamp; ++turn) [[unlikely]]
            back_off(turn);
        return place;
    }

    std::unique_ptr<slot[]> slots_;
    std::size_t count_ = 0;
};

} // namespace millrace::detail
