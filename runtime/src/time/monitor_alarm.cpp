#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/monitor_alarm.hpp>

namespace millrace::detail {

instant monitor_alarm::now() const noexcept { return owner_->time().now(); }

void monitor_alarm::set(instant time) noexcept {
    is_set_ = true;
    deadline = time;
    on_expiry = [](timer_entry& timer) noexcept {
        auto& self = static_cast<monitor_alarm&>(timer);
        const monitor::guard runs_the_attempts{*self.monitor_};
        self.is_set_ = false;
    };
    owner_->time().start(*this);
}

// A timer that has left its wheel is on its way to the lock, and clears the flag there.
void monitor_alarm::stop() noexcept {
    for (;; relax()) {
        const monitor::guard lock{*monitor_};
        if (is_set_ && wheel->remove(*this)) is_set_ = false;
        if (!is_set_) return;
    }
}

} // namespace millrace::detail
