#include <millrace/runtime/detail/latch.hpp>

#include <condition_variable>

namespace millrace::detail {

// Each listener stays in the list until its turn, because one may destroy another.
void latch::open() noexcept {
    std::unique_lock guard{lock_};
    open_.store(true, std::memory_order_release);
    while (latch_listener* listener = listeners_.pop_front()) {
        guard.unlock();
        listener->on_open(*listener);
        guard.lock();
    }
}

bool latch::listen(latch_listener& listener) noexcept {
    const std::lock_guard guard{lock_};
    if (open_.load(std::memory_order_relaxed)) return false;
    listeners_.push_back(listener);
    return true;
}

bool latch::stop_listening(latch_listener& listener) noexcept {
    const std::lock_guard guard{lock_};
    // A listener that has been called was removed from the front, so it has no `previous`.
    if (listener.previous == nullptr && listeners_.front() != &listener) return false;
    listeners_.remove(listener);
    return true;
}

void latch::block_until_open() {
    struct sleeper : latch_listener {
        std::mutex guard;
        std::condition_variable wake;
        bool woken = false;
    } thread{};
    thread.on_open = [](latch_listener& listener) noexcept {
        auto& self = static_cast<sleeper&>(listener);
        const std::lock_guard lock{self.guard}; // Held while notifying, or the sleeper could be gone.
        self.woken = true;
        self.wake.notify_one();
    };
    if (is_open() || !listen(thread)) return;
    std::unique_lock lock{thread.guard};
    thread.wake.wait(lock, [&] { return thread.woken; });
}

} // namespace millrace::detail
