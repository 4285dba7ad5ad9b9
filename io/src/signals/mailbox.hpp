#pragma once

#include "signals/doorbell.hpp"

#include <millrace/runtime/async_mutex.hpp>

#include <csignal>

namespace millrace::detail {

/// The signals that have not been delivered to a task yet. The counts are authoritative, so no signal is ever dropped.
/// The doorbell wakes the reader and keeps the order, for as long as it has room.
class signal_mailbox {
public:
    /// This is safe to call in a signal handler.
    void post(int number) noexcept {
        if (doorbell_.belongs_to_this_process() && unread(number)++ < most_in_order) doorbell_.ring(number);
    }

    task<int> take() {
        const async_mutex::guard turn = co_await one_reader_.lock();
        while (unread(next_) == 0) {
            if (const std::optional<int> oldest = doorbell_.try_answer()) {
                next_ = *oldest;
            } else if (next_ = any_unread(); next_ == 0) {
                next_ = co_await doorbell_.answer();
            }
        }
        const bool won = co_await win_races{};
        if (!won) throw cancelled{};
        --unread(next_);
        co_return std::exchange(next_, 0);
    }

private:
    /// A flood of one signal takes only this much of the doorbell, and so cannot hold another back for long.
    static constexpr std::uint64_t most_in_order = 4096;

    std::atomic<std::uint64_t>& unread(int number) noexcept { return unread_[static_cast<std::size_t>(number)]; }

    int any_unread() noexcept {
        for (int number = 1; number != NSIG; ++number) {
            if (unread(number) != 0) return number;
        }
        return 0;
    }

    std::array<std::atomic<std::uint64_t>, NSIG> unread_{};
    signal_doorbell doorbell_;
    async_mutex one_reader_;
    /// The signal that has left the doorbell. It stays here if its wait loses a race. Zero means no signal.
    int next_ = 0;
};

} // namespace millrace::detail
