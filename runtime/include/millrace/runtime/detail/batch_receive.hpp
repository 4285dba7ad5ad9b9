#pragma once

#include <millrace/runtime/detail/channel_queue.hpp>

namespace millrace::detail {

/// channel::receive_many(). The values stay in the channel until the whole batch is taken in one step, so a cancel
/// loses none. Meanwhile the channel has room for a batch on top of its capacity, or a large batch could never fill.
template <std::move_constructible T>
class [[nodiscard]] batch_receive final : public waiter {
public:
    using value_type = std::vector<T>;

    batch_receive(channel_queue<T>& from, std::int64_t most, std::chrono::duration<double> linger) noexcept
        : waiter{from.waits, wait_line::any, on_cancel::give_up}, queue_{&from}, most_{most}, linger_{linger} {}
    batch_receive(batch_receive&& other) noexcept : batch_receive{*other.queue_, other.most_, other.linger_} {}

    operator task<value_type>() && { return to_task(std::move(*this)); }

    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) {
        promise_base& task = self.promise();
        if (queue_->cursors.size() >= most_ && may_skip_lock(task) && take(word_access::lock_free, most_))
            return go_on(task);
        alarm_.emplace(queue_->waits, task.home->owner());
        if (!task.home->stop_requested()) {
            const monitor::guard lock{queue_->waits};
            lend_room(most_);
        }
        return suspend(task);
    }

    value_type await_resume() {
        if (alarm_) {
            alarm_->stop();
            const monitor::guard lock{queue_->waits};
            lend_room(0);
        }
        waiter::await_resume();
        return queue_->unpack(taken_);
    }

private:
    bool attempt() override {
        const std::int64_t count = std::min(queue_->cursors.size(), most_);
        if (count < most_ && !queue_->cursors.closed() && (count == 0 || !has_lingered())) return false;
        take(word_access::locked, count);
        lend_room(0);
        return true;
    }

    /// Whether the oldest value has waited for `linger_`. If it has not, this sets the alarm for when it will have.
    bool has_lingered() noexcept {
        const instant first_seen = queue_->oldest_seen_at(*alarm_);
        if (alarm_->is_set()) return false;
        const instant due = later_by(first_seen, linger_);
        if (alarm_->now() >= due) return true;
        alarm_->set(due);
        return false;
    }

    bool take(word_access access, std::int64_t count) {
        taken_.reserve(static_cast<std::size_t>(count));
        return queue_->pop_many(access, count, taken_);
    }

    void lend_room(std::int64_t room) noexcept { queue_->batch_room += room - std::exchange(lent_room_, room); }

    channel_queue<T>* queue_;
    std::int64_t most_;
    std::chrono::duration<double> linger_;
    std::int64_t lent_room_ = 0;
    std::optional<monitor_alarm> alarm_;
    typename channel_queue<T>::parcels taken_;
};

} // namespace millrace::detail
