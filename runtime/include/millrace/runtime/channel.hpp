#pragma once

#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <deque>
#include <optional>

namespace millrace {

/// A bounded queue between any number of tasks, first in, first out. For send and receive:
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the channel must outlive the await.
/// Cancel:   nothing was sent or received.
/// Throws:   cancelled.
template <std::move_constructible T>
class channel {
public:
    explicit channel(std::size_t capacity) : capacity_{capacity} {
        if (capacity == 0) throw usage_error{"a channel needs room for at least one value"};
    }

    /// Waits for room. Gives false, and drops the value, if the channel is closed.
    template <class Value = T>
        requires std::convertible_to<detail::argument_t<Value>, T>
    task<bool> send(Value&& value) {
        return detail::forwarding(send_owned(detail::accept(std::forward<Value>(value))));
    }

    /// Waits for a value. Gives nothing once the channel is closed and empty.
    task<std::optional<T>> receive() { return detail::forwarding(receive_one()); }

    /// For any thread. `value` is moved from only if this gives true.
    [[nodiscard]] bool try_send(T&& value) {
        const detail::monitor::guard lock{monitor_};
        return push(value);
    }

    [[nodiscard]] std::optional<T> try_receive() {
        std::optional<T> value;
        const detail::monitor::guard lock{monitor_};
        pop(value);
        return value;
    }

    /// Refuses further sends, waiting ones too. What is queued can still be received.
    void close() noexcept {
        const detail::monitor::guard lock{monitor_};
        closed_ = true;
    }

private:
    task<std::optional<T>> receive_one() {
        std::optional<T> value;
        co_await monitor_.until([&] { return pop(value) || closed_; }, detail::wait_line::second);
        co_return value;
    }

    task<bool> send_owned(T value) {
        bool sent = false;
        co_await monitor_.until([&] {
            sent = push(value);
            return sent || closed_;
        });
        co_return sent;
    }

    bool push(T& value) {
        if (closed_ || values_.size() == capacity_) return false;
        values_.push_back(std::move(value));
        return true;
    }

    bool pop(std::optional<T>& value) {
        if (values_.empty()) return false;
        value.emplace(std::move(values_.front()));
        values_.pop_front();
        return true;
    }

    detail::monitor monitor_{"room in a channel", "a value from a channel"};
    std::deque<T> values_;
    std::size_t capacity_;
    bool closed_ = false;
};

} // namespace millrace
