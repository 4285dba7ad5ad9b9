#pragma once

#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/detail/timer_entry.hpp>

namespace millrace::detail {

/// Has a monitor run its waiters' attempts again at a given time, for an attempt that depends on the clock.
class MILLRACE_API monitor_alarm : private timer_entry {
public:
    monitor_alarm(monitor& at, scheduler& owner) noexcept : monitor_{&at}, owner_{&owner} {}

    [[nodiscard]] instant now() const noexcept;

    /// Call these under the monitor's lock. The alarm is no longer set by the time that the attempts run.
    [[nodiscard]] bool is_set() const noexcept { return is_set_; }
    void set(instant time) noexcept;

    /// Call this without the lock, once no attempt can set the alarm again. The alarm may be destroyed afterwards.
    void stop() noexcept;

private:
    monitor* monitor_;
    scheduler* owner_;
    bool is_set_ = false;
};

} // namespace millrace::detail
