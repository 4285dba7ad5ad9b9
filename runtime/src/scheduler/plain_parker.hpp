#pragma once

#include <millrace/runtime/detail/driver.hpp>

#include <condition_variable>
#include <mutex>

namespace millrace::detail {

/// The driver of an executor without I/O: a counting semaphore with an alarm.
///
/// The first worker to park watches the alarm, and is the last to be woken. So an alarm wakes only one worker.
class plain_parker final : public driver {
public:
    void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {}

    void park() noexcept override {
        std::unique_lock lock{mutex_};
        ++waiting_others_;
        others_.wait(lock, [this] { return wake_ups_ != 0 || !has_watcher_; });
        --waiting_others_;
        if (wake_ups_ == 0) watch_alarm(lock);
        if (wake_ups_ != 0) --wake_ups_;
        if (wake_ups_ != 0 || !has_watcher_) notify_one();
    }

    void wake() noexcept override {
        const std::lock_guard guard{mutex_};
        ++wake_ups_;
        notify_one();
    }

    void set_alarm(instant deadline) noexcept override {
        const std::lock_guard guard{mutex_};
        alarm_ = deadline;
        watcher_.notify_one();
    }

private:
    void watch_alarm(std::unique_lock<std::mutex>& lock) noexcept {
        has_watcher_ = true;
        while (wake_ups_ == 0) {
            if (alarm_ == no_deadline) {
                watcher_.wait(lock);
            } else if (const instant deadline = alarm_; instant::clock::now() < deadline) {
                watcher_.wait_until(lock, deadline);
            } else {
                alarm_ = no_deadline;
                break;
            }
        }
        has_watcher_ = false;
    }

    void notify_one() noexcept { (waiting_others_ != 0 ? others_ : watcher_).notify_one(); }

    std::mutex mutex_;
    std::condition_variable watcher_;
    std::condition_variable others_;
    std::size_t wake_ups_ = 0;
    std::size_t waiting_others_ = 0;
    instant alarm_ = no_deadline;
    bool has_watcher_ = false;
};

} // namespace millrace::detail
