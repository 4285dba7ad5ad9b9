#include <millrace/runtime/detail/latch.hpp>

#include <condition_variable>
#include <utility>

namespace millrace::detail {

void latch::open() noexcept {
    linked_list<latch_listener> told;
    {
        const std::lock_guard guard{lock_};
        open_.store(true, std::memory_order_release);
        told = std::exchange(listeners_, {});
    }
    while (latch_listener* listener = told.pop_front()) listener->on_open(*listener);
}

bool latch::listen(latch_listener& listener) noexcept {
    const std::lock_guard guard{lock_};
    if (open_.load(std::memory_order_relaxed)) return false;
    listeners_.push_back(listener);
    return true;
}

bool latch::stop_listening(latch_listener& listener) noexcept {
    const std::lock_guard guard{lock_};
    if (open_.load(std::memory_order_relaxed)) return false;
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
