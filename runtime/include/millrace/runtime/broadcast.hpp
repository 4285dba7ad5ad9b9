#pragma once

#include <millrace/runtime/detail/recent_values.hpp>

namespace millrace {

/// Gives a copy of each value to every subscriber. It keeps only the latest `capacity` values, so a slow subscriber
/// misses the oldest and holds nobody back. Any thread may call its members. For large values, send a shared_ptr.
template <std::copy_constructible T>
class broadcast {
    using series = detail::recent_values<T>;

public:
    /// One subscriber's place, for one task at a time. A copy goes on from the same place. It may outlive the
    /// broadcast.
    class receiver {
    public:
        using receive_operation = detail::wait_operation<typename series::template read_attempt<std::optional<T>>>;

        /// Waits for the next value that is still kept, and gives it as an optional. The optional is empty once the
        /// broadcast is closed and the rest has been received. The operation converts to a task.
        ///
        /// Resumes:  on any worker of the awaiting task's executor.
        /// Lifetime: the receiver must outlive the await.
        /// Cancel:   nothing was received.
        /// Throws:   cancelled; what copying the value threw, and the value then stays.
        receive_operation receive() { return values_->template read<std::optional<T>>(place_); }

        /// How many values receive() has had to skip so far.
        [[nodiscard]] std::uint64_t missed() const noexcept { return place_.missed; }

    private:
        friend broadcast;
        explicit receiver(std::shared_ptr<series> values) noexcept
            : values_{std::move(values)}, place_{values_->end()} {}

        std::shared_ptr<series> values_;
        typename series::cursor place_;
    };

    explicit broadcast(std::size_t capacity) : values_{std::make_shared<series>(capacity, "a value from a broadcast")} {
        if (capacity == 0) throw usage_error{"a broadcast needs room for at least one value"};
    }
    broadcast(const broadcast&) = delete;
    broadcast& operator=(const broadcast&) = delete;
    ~broadcast() { close(); }

    /// Never waits. Gives false, and drops the value, if the broadcast is closed.
    bool send(T value) { return values_->add(std::move(value)); }

    /// The receiver gets the values that are sent from now on.
    [[nodiscard]] receiver subscribe() const noexcept { return receiver{values_}; }

    /// Refuses further sends. What is kept can still be received.
    void close() noexcept { values_->close(); }

private:
    std::shared_ptr<series> values_;
};

} // namespace millrace
