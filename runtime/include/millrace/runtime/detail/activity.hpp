#pragma once

#include <millrace/detail/compiler.hpp>
#include <millrace/export.hpp>

#include <atomic>
#include <cstdint>

namespace millrace::detail {

class external_wait;
struct promise_base;

/// What a wait tells a dump. It is plain data, so that a debugger can read it from a core file.
struct wait_note {
    const char* what = "an operation";
    const char* subject = nullptr;                      ///< Such as a file's name.
    const void* object = nullptr;                       ///< The monitor that is waited at.
    const std::atomic<std::uint64_t>* holder = nullptr; ///< The id of the job that must act, or zero.
    const external_wait* source = nullptr;              ///< For more details.
    std::int64_t since_ns = 0;                          ///< On the steady clock, up to one of its ticks early.
    std::atomic<bool> over{false};                      ///< The task only needs a worker now.
};

MILLRACE_API extern std::atomic<bool> dump_in_progress;
MILLRACE_API void wait_for_dump() noexcept;

/// What one coroutine is doing, in a word that another thread may read at any time.
///
/// S1: whatever the word points to stays alive and unchanged until end_wait() has returned, and end_wait() does not
///     return during a dump. So a dump never waits for a task; tasks wait for the dump.
class activity {
public:
    /// Any other word is the address of a child, or one more than that of a wait_note.
    // NOLINTNEXTLINE(performance-enum-size): it is compared with addresses
    enum state : std::uintptr_t { running = 0, unstarted = 2, ended = 4, yielding = 6 };

    /// This must not be used to end a wait: call end_wait() for that.
    void set(state next) noexcept { word_.store(next, std::memory_order_release); }
    /// `child` may be the first of several siblings.
    void wait_for(const promise_base& child) noexcept {
        word_.store(reinterpret_cast<std::uintptr_t>(&child), std::memory_order_release);
    }
    MILLRACE_API void wait_for(wait_note& note) noexcept;

    MILLRACE_HOT void end_wait() noexcept {
        // Pairs with a dump, which sets its flag, fences all threads and then reads the word. So either the dump finds
        // this coroutine running, or we find the flag (S1).
        word_.store(running, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (dump_in_progress.load(std::memory_order_acquire)) [[unlikely]]
            wait_for_dump();
    }

    [[nodiscard]] std::uintptr_t word() const noexcept { return word_.load(std::memory_order_acquire); }

private:
    std::atomic<std::uintptr_t> word_{unstarted};
};

} // namespace millrace::detail
