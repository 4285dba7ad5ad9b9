#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <stop_token>
#include <thread>

// The seam for atomics. The interleaving tests compile the runtime with a header of their own here,
// whose types hand control to a seeded scheduler at each step.
#ifdef MILLRACE_SYNC_SEAM
#include MILLRACE_SYNC_SEAM
#else
namespace millrace::detail {

template <class T>
using atomic = std::atomic<T>;
using mutex = std::mutex;
template <class Callback>
using stop_callback = std::stop_callback<Callback>;
using worker_thread = std::thread;
using spin_clock = std::chrono::steady_clock;

/// One turn of a loop that waits for another thread.
inline void relax() noexcept { std::this_thread::yield(); }

/// Backs off after a thread has collided with another at the same word. `turn` counts the earlier collisions. The
/// thread stays away for a moment, in which the other does a hundred steps undisturbed. That is far cheaper than
/// passing the word's cache line to and fro.
[[gnu::noinline]] inline void back_off(unsigned turn) noexcept {
    if (turn >= 4) { // The other thread has probably lost its processor.
        relax();
        return;
    }
    const auto end = spin_clock::now() + std::chrono::microseconds{2};
    while (spin_clock::now() < end) {}
}

/// A store that the caller's next load may overtake, unless another thread calls fence_all_threads().
/// It is the cheap half of a fence: the thread that comes rarely pays for both.
template <class T>
void store_unfenced(atomic<T>& target, T value) noexcept {
    target.store(value, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

/// A worker hides its forks only after sharing this many in a row, so a lone when_all costs nobody a fence.
inline constexpr unsigned shared_forks_before_hiding = 8;

} // namespace millrace::detail
#endif

namespace millrace::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// A one-byte lock for short sections. Unlocking is one store, so the next holder may destroy it.
class spin_lock {
public:
    void lock() noexcept {
        while (locked_.exchange(true, std::memory_order_acquire)) {
            while (locked_.load(std::memory_order_relaxed)) relax();
        }
    }
    void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
    atomic<bool> locked_{false};
};

} // namespace millrace::detail
