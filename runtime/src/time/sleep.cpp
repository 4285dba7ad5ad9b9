#include "scheduler/scheduler.hpp"

#include <millrace/runtime/timer.hpp>

namespace millrace {

std::chrono::steady_clock::time_point now() noexcept {
    const detail::worker* const self = detail::worker::current();
    if (self != nullptr) return self->owner().time().now();
    const detail::simulator* const simulated = detail::current_simulator();
    return simulated != nullptr ? simulated->time() : std::chrono::steady_clock::now();
}

namespace detail {

// Even a deadline that has passed goes through the wheel, so that a loop of sleeps lets other tasks run.
void sleep_operation::begin() {
    describe("a timer");
    timekeeper& time = owner().time();
    deadline = limit_.counted_from(time.now());
    on_expiry = [](timer_entry& self) noexcept { static_cast<sleep_operation&>(self).complete(); };
    time.start(*this);
}

void sleep_operation::abort() noexcept {
    if (!wheel->remove(*this)) return;
    withdrawn_ = true;
    complete();
}

void sleep_operation::await_resume() {
    settle();
    if (withdrawn_) throw cancelled{};
}

} // namespace detail
} // namespace millrace
