#include <millrace/runtime/async_condition.hpp>

namespace millrace {

/// Each sleeper has its own monitor, so that a notification costs the other sleepers nothing. A sleeper takes the
/// condition's lock before it is destroyed, so the notifier, which holds that lock, can still touch the sleeper.
struct async_condition::sleeper : detail::list_links<sleeper> {
    void wake(bool chosen) noexcept {
        const detail::monitor::guard lock{bell};
        notified = true;
        was_chosen = chosen;
    }

    detail::monitor bell{"a notification of a condition"};
    bool notified = false;
    bool was_chosen = false;
};

void async_condition::notify_one() noexcept {
    const std::lock_guard guard{mutex_};
    if (sleeper* const first = sleepers_.pop_front()) first->wake(true);
}

void async_condition::notify_all() noexcept {
    const std::lock_guard guard{mutex_};
    while (sleeper* const each = sleepers_.pop_front()) each->wake(false);
}

task<void> async_condition::wait(async_mutex::guard& held) {
    return wait_until_ready(held, [has_slept = false]() mutable { return std::exchange(has_slept, true); });
}

// The sleeper is listed before the lock is let go, so no notification that follows a change can miss it.
task<bool> async_condition::sleep(async_mutex::guard& held) {
    detail::permit_pool* const lock = held.pool();
    if (lock == nullptr) throw usage_error{"a condition needs a guard that holds its lock"};
    sleeper self;
    {
        const std::lock_guard guard{mutex_};
        sleepers_.push_back(self);
    }
    held.unlock();
    std::exception_ptr failure;
    try {
        co_await self.bell.until([&self] { return self.notified; });
    } catch (...) {
        failure = std::current_exception();
    }
    {
        const std::lock_guard guard{mutex_};
        if (!self.notified) sleepers_.remove(self);
    }
    if (failure && self.was_chosen) notify_one();
    held = co_await lock->wait_for<async_mutex::guard>(1, true, detail::on_cancel::keep_waiting);
    if (failure) std::rethrow_exception(failure);
    co_return self.was_chosen;
}

void async_condition::give_up(bool was_chosen) {
    if (was_chosen) notify_one();
    throw cancelled{};
}

} // namespace millrace
