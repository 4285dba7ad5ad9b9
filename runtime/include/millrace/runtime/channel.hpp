#pragma once

#include <millrace/runtime/detail/batch_receive.hpp>
#include <millrace/runtime/moved.hpp>

namespace millrace {

/// A bounded queue between any number of tasks, first in, first out. While no task waits, sending and receiving take
/// no lock. For send, reserve, receive and receive_many, whose operations convert to tasks:
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the channel must outlive the await and any reservation.
/// Cancel:   nothing was sent, reserved or received.
/// Throws:   cancelled.
template <std::move_constructible T>
class channel {
    using queue = detail::channel_queue<T>;
    using access = detail::word_access;

    class sending;
    class reserving;
    class receiving;

public:
    /// Room for one value. Destroying it unused gives the room back.
    class [[nodiscard]] reservation {
    public:
        /// False if the channel was closed, and once it has been used.
        explicit operator bool() const noexcept { return queue_ != nullptr; }

        /// Never waits. Gives false, and drops the value, if the channel is closed or the reservation has been used.
        bool send(T value) {
            if (queue_ == nullptr) return false;
            auto stored = queue::store(std::move(value));
            return queue_.release()->end_reservation(std::addressof(stored));
        }

    private:
        friend channel;
        struct releaser {
            void operator()(queue* held) const noexcept { held->end_reservation(nullptr); }
        };
        explicit reservation(queue* held) noexcept : queue_{held} {}

        std::unique_ptr<queue, releaser> queue_;
    };

    explicit channel(std::size_t capacity) : queue_{capacity} {
        if (capacity == 0) throw usage_error{"a channel needs room for at least one value"};
    }

    /// Waits for room. Gives false, and drops the value, if the channel is closed.
    template <class Value = T>
        requires std::convertible_to<detail::argument_t<Value>, T>
    MILLRACE_HOT detail::wait_operation<sending> send(Value&& value) {
        return queue_.waits.until(sending{queue_, detail::accept(std::forward<Value>(value))});
    }

    /// Waits for room, and gives a reservation of it. The caller keeps its value until then, even if it is cancelled.
    detail::wait_operation<reserving> reserve() noexcept { return queue_.waits.until(reserving{queue_}); }

    /// Waits for a value, and gives it as an optional. The optional is empty once the channel is closed and drained.
    MILLRACE_HOT detail::wait_operation<receiving> receive() noexcept {
        return queue_.waits.until(receiving{queue_}, detail::wait_line::second);
    }

    /// Gives a vector once there are `most` values, the first value has waited for `linger`, or the channel is closed.
    /// The vector is empty once the channel is closed and drained. `most` may exceed the capacity, and must not be
    /// zero.
    detail::batch_receive<T> receive_many(std::size_t most, std::chrono::duration<double> linger) {
        if (most == 0) throw usage_error{"receive_many needs to be allowed at least one value"};
        return {queue_, queue::at_most_all(most), linger};
    }

    /// For any thread. `value` is moved from only if this gives true.
    [[nodiscard]] bool try_send(T&& value) {
        return queue_.waits.try_now([&](access how) { return queue_.push(how, value); });
    }

    [[nodiscard]] std::optional<T> try_receive() {
        receiving attempt{queue_};
        queue_.waits.try_now(attempt);
        return attempt.result();
    }

    /// Refuses further sends, waiting ones too. What is queued can still be received.
    void close() noexcept {
        const detail::monitor::guard lock{queue_.waits};
        queue_.cursors.close();
    }

    [[nodiscard]] bool closed() const noexcept { return queue_.cursors.closed(); }

    /// How many values are queued. They include those of a batch that receive_many is gathering.
    [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(queue_.cursors.size()); }

private:
    queue queue_;
};

template <std::move_constructible T>
class channel<T>::sending {
public:
    static constexpr detail::wait_effect effect = detail::wait_effect::gives;

    sending(queue& into, T value) : queue_{&into}, value_(std::move(value)) {}

    MILLRACE_HOT bool operator()(access how) {
        sent_ = queue_->push(how, value_);
        return sent_ || (how == access::locked && queue_->cursors.closed());
    }
    [[nodiscard]] bool result() const noexcept { return sent_; }

private:
    queue* queue_;
    T value_;
    bool sent_ = false;
};

template <std::move_constructible T>
class channel<T>::reserving {
public:
    explicit reserving(queue& in) noexcept : queue_{&in} {}

    bool operator()(access how) {
        reserved_ = queue_->reserve(how);
        return reserved_ || (how == access::locked && queue_->cursors.closed());
    }
    [[nodiscard]] reservation result() const noexcept { return reservation{reserved_ ? queue_ : nullptr}; }

private:
    queue* queue_;
    bool reserved_ = false;
};

template <std::move_constructible T>
class channel<T>::receiving {
public:
    explicit receiving(queue& from) noexcept : queue_{&from} {}

    // Only under the lock does a failed pop mean that the channel is empty.
    MILLRACE_HOT bool operator()(access how) noexcept {
        return queue_->pop(how, taken_) || (how == access::locked && queue_->cursors.closed());
    }
    [[nodiscard]] MILLRACE_HOT std::optional<T> result() { return queue::unpack(taken_); }

private:
    queue* queue_;
    typename queue::parcel taken_;
};

} // namespace millrace
