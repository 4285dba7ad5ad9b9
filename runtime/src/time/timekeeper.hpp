#pragma once

#include "scheduler/idle_set.hpp"
#include "scheduler/platform.hpp"
#include "time/timer_wheel.hpp"

#include <vector>

namespace millrace::detail {

/// An executor's clock and timers: a wheel for each worker, and one alarm for all that sleep.
///
/// A busy worker looks at its own wheel between tasks. An idle worker looks at all the wheels, so a long job holds no
/// timer back while another worker is free.
///
/// V2: while a worker sleeps, the driver's alarm is set for no later than the next expiry of every wheel.
///
/// Whoever makes a wheel's next expiry earlier then reads whether anyone sleeps. A worker counts itself asleep and
/// then reads every wheel. Both are sequentially consistent, so at least one of the two sets the alarm.
class timekeeper {
public:
    /// The most that rough_now() is expected to lag: the longest tick that a kernel has.
    static constexpr std::chrono::milliseconds rough_lag{10};

    timekeeper(driver& parker, const idle_set& idle, std::size_t workers)
        : driver_{parker}, idle_{idle}, virtual_time_{parker.virtual_time()}, wheels_(workers) {}

    [[nodiscard]] bool is_virtual() const noexcept { return virtual_time_ != nullptr; }
    [[nodiscard]] instant now() const noexcept { return is_virtual() ? *virtual_time_ : instant::clock::now(); }
    /// A few times cheaper than now().
    [[nodiscard]] instant rough_now() const noexcept {
        return is_virtual() ? *virtual_time_ : instant{std::chrono::nanoseconds{coarse_now_ns()}};
    }

    /// Adds a timer, whose deadline and on_expiry are set, to the calling worker's wheel.
    void start(timer_entry& timer) noexcept;

    /// Expires what is due on one worker's wheel, or a first batch of it.
    void poll(std::size_t worker) noexcept {
        const instant next = wheels_[worker].next_expiry();
        if (next != no_deadline && next <= rough_now() + rough_lag) expire(wheels_[worker], now());
    }
    void poll_all() noexcept {
        for (std::size_t worker = 0; worker != wheels_.size(); ++worker) poll(worker);
    }

    /// For a worker that has counted itself asleep.
    void before_park() noexcept;
    /// For a worker that has woken, and no longer counts as asleep.
    void after_park() noexcept;

private:
    static void expire(timer_wheel& wheel, instant now) noexcept;
    void ring_by(instant deadline) noexcept;

    driver& driver_;
    const idle_set& idle_;
    const instant* virtual_time_;
    std::vector<timer_wheel> wheels_;
    mutex alarm_mutex_;                  ///< Keeps the driver's alarm and `alarm_` the same.
    atomic<instant> alarm_{no_deadline}; ///< The alarm may have rung; the next worker to wake finds that out.
};

} // namespace millrace::detail
