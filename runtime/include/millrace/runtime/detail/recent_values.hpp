#pragma once

#include <millrace/runtime/detail/monitor.hpp>

#include <deque>
#include <memory>
#include <optional>

namespace millrace::detail {

/// The latest values of a series, which any number of readers copy at their own pace: the inside of broadcast and of
/// watched. A reader copies under the lock, since a writer may drop the same value at any moment.
template <std::copy_constructible T>
class recent_values {
public:
    /// Where one reader stands.
    struct cursor {
        std::uint64_t next = 0;
        std::uint64_t missed = 0;
    };

    /// Waits for the value at a cursor, or the oldest one after it that is still kept. `Result` is T, or an optional.
    template <class Result>
    class read_attempt {
    public:
        read_attempt(recent_values& from, cursor& at) noexcept : from_{&from}, at_{&at} {}

        bool operator()() { return from_->copy(*at_, value_) || from_->closed_; }
        Result result() {
            if constexpr (std::same_as<Result, T>) {
                return std::move(*value_);
            } else {
                return std::move(value_);
            }
        }

    private:
        recent_values* from_;
        cursor* at_;
        std::optional<T> value_;
    };

    recent_values(std::size_t capacity, const char* purpose) : monitor_{purpose}, capacity_{capacity} {}

    /// Returns false if the series is closed.
    bool add(T value) {
        std::optional<T> dropped; // It is destroyed after the unlock.
        const monitor::guard lock{monitor_};
        if (closed_) return false;
        values_.push_back(std::move(value));
        ++end_;
        if (values_.size() > capacity_) {
            dropped.emplace(std::move(values_.front()));
            values_.pop_front();
        }
        return true;
    }

    void close() noexcept {
        const monitor::guard lock{monitor_};
        closed_ = true;
    }

    /// The series must not be empty.
    [[nodiscard]] T latest() {
        const monitor::guard lock{monitor_};
        return values_.back();
    }

    /// Returns a cursor for the values that are still to come.
    [[nodiscard]] cursor end() noexcept {
        const monitor::guard lock{monitor_};
        return {end_, 0};
    }

    // Readers wait only at the end of the series, so in an ordered line all can go on whenever the first can.
    template <class Result>
    wait_operation<read_attempt<Result>> read(cursor& at) {
        return monitor_.until(read_attempt<Result>{*this, at});
    }

private:
    bool copy(cursor& at, std::optional<T>& into) const {
        if (at.next == end_) return false;
        const std::uint64_t oldest = end_ - values_.size();
        const std::uint64_t number = std::max(at.next, oldest);
        into.emplace(values_[static_cast<std::size_t>(number - oldest)]);
        at = {number + 1, at.missed + (number - at.next)};
        return true;
    }

    monitor monitor_;
    std::deque<T> values_;
    std::size_t capacity_;
    std::uint64_t end_ = 0; ///< The number of the next value.
    bool closed_ = false;
};

} // namespace millrace::detail
