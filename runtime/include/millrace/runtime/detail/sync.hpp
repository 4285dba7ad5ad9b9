#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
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
using worker_thread = std::thread;
using spin_clock = std::chrono::steady_clock;

/// One turn of a loop that waits for another thread.
inline void relax() noexcept { std::this_thread::yield(); }

} // namespace millrace::detail
#endif

namespace millrace::detail {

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
