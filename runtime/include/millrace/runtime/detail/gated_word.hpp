#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/detail/compiler.hpp>
#include <millrace/runtime/detail/sync.hpp>

#include <concepts>
#include <cstdint>

namespace millrace::detail {

/// How a caller comes to a gated_word: with no lock, or holding the lock of the word's monitor.
enum class word_access : std::uint8_t { lock_free, locked };

/// A word of a monitor's state that can be changed without its lock, for as long as nobody waits.
///
/// The lowest bit is the gate, so the value is even. The gate is in the word that a lock-free change compares and
/// swaps. Such a change therefore either comes before the gate closes, and the lock's holder sees it, or it fails.
/// No wake-up can be lost, and a change that succeeds need not look for waiters afterwards.
///
/// M4: the gate is closed while the monitor is locked or has waiters. Only the lock's holder changes the word then.
class gated_word {
public:
    explicit gated_word(std::uint64_t value = 0) noexcept : word_{value} {}

    [[nodiscard]] MILLRACE_HOT std::uint64_t value() const noexcept {
        return word_.load(std::memory_order_acquire) & ~gate;
    }

    /// Calls `change(value)`, perhaps more than once, and stores the changed value if `change` returns true. A
    /// lock-free update also fails if the gate is closed.
    template <std::predicate<std::uint64_t&> Change>
    MILLRACE_HOT bool update(word_access access, Change change) noexcept {
        std::uint64_t seen = word_.load(std::memory_order_acquire);
        if (access == word_access::locked) {
            MILLRACE_ASSERT((seen & gate) != 0, "M4");
            seen &= ~gate;
            if (!change(seen)) return false;
            word_.store(seen | gate, std::memory_order_release);
            return true;
        }
        // Each update acquires from the previous update and releases to the next, as a lock would.
        for (unsigned turn = 0;; ++turn) {
            std::uint64_t next = seen;
            if ((seen & gate) != 0 || !change(next)) return false;
            if (word_.compare_exchange_strong(seen, next, std::memory_order_acq_rel)) [[likely]]
                return true;
            back_off(turn);
            seen = word_.load(std::memory_order_acquire);
        }
    }

private:
    friend class monitor;
    static constexpr std::uint64_t gate = 1;

    void close_gate() noexcept { word_.fetch_or(gate, std::memory_order_acq_rel); }
    void open_gate() noexcept { word_.store(value(), std::memory_order_release); }

    atomic<std::uint64_t> word_;
};

} // namespace millrace::detail
