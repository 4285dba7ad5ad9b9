#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/deadline_scope.hpp>

namespace millrace::detail {

scope& deadline_scope::enter(scope& outer) noexcept {
    nest_in(outer);
    entered_ = owner().time().rough_now();
    return *this;
}

// The rough clock may lag, so only the time beyond its lag is known to have passed. The timer is thus never early.
void deadline_scope::start_timer() noexcept {
    if (started_.load(std::memory_order_relaxed) || started_.exchange(true, std::memory_order_relaxed)) return;
    timekeeper& time = owner().time();
    const instant latest_entry = time.is_virtual() ? entered_ : entered_ + timekeeper::rough_lag;
    deadline = limit_.counted_from(std::min(time.now(), latest_entry));
    on_expiry = [](timer_entry& timer) noexcept {
        auto& self = static_cast<deadline_scope&>(timer);
        self.expired_.store(true, std::memory_order_relaxed); // The stop publishes this store.
        self.request_stop();
        // Pairs with stop_timer(), after which the scope may be destroyed.
        self.expiry_handled_.store(true, std::memory_order_release);
    };
    time.start(*this);
}

// Every wait polls once before it tries, so the first poll says nothing about how long the work takes.
void deadline_scope::note_poll() noexcept {
    if (!polled_.load(std::memory_order_relaxed)) {
        polled_.store(true, std::memory_order_relaxed);
    } else if (!started_.load(std::memory_order_relaxed) &&
               owner().time().rough_now() - entered_ >= timekeeper::rough_lag) {
        start_timer();
    }
}

void deadline_scope::stop_timer() noexcept {
    if (wheel->remove(*this)) return;
    while (!expiry_handled_.load(std::memory_order_acquire)) relax();
}

void deadline_scope::explain_cancel(const scope& outer) const {
    if (expired_.load(std::memory_order_relaxed) && !outer.stop_requested()) throw timed_out{};
}

} // namespace millrace::detail
