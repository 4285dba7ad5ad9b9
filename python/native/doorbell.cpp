#include "handle.hpp"

#include <thread>
#include <utility>

namespace native {

void doorbell::ring() noexcept {
    {
        const std::lock_guard guard{mutex_};
        rung_ = true;
        if (forward_.box) forward_.box->post({forward_.token});
    }
    // Notifying after the unlock saves the waiter a second sleep, for the lock. The waiter cannot delete the bell
    // meanwhile, since millrace_close waits for hooks.
    changed_.notify_one();
}

void doorbell::add_progress(report done_and_total) noexcept {
    try {
        const std::lock_guard guard{mutex_};
        progress_.push_back(done_and_total);
        if (progress_.size() > 1) return; // The bell has already rung for the first report.
    } catch (const std::bad_alloc&) {     // NOLINT(bugprone-empty-catch): a later report says more
    }
    ring();
}

bool doorbell::wait() noexcept {
    // A small file is read in less time than it takes to put this thread to sleep and wake it.
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds{100};
    while (!rung_ && std::chrono::steady_clock::now() < until) std::this_thread::yield();
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, longest_wait, [this] { return rung_.load(); });
    return rung_.exchange(false);
}

void doorbell::forward_to(address other) noexcept {
    const std::lock_guard guard{mutex_};
    forward_ = std::move(other);
}

std::vector<doorbell::report> doorbell::take_progress() noexcept {
    const std::lock_guard guard{mutex_};
    return std::exchange(progress_, {});
}

} // namespace native
