#pragma once

#include <millrace/runtime/detail/recent_values.hpp>

namespace millrace {

/// A value whose changes tasks can wait for, such as a configuration. Any thread may call its members.
template <std::copy_constructible T>
class watched {
    using series = detail::recent_values<T>;

public:
    /// Knows which value it saw last. It is for one task at a time, and may outlive the watched value.
    class subscriber {
    public:
        using next_operation = detail::wait_operation<typename series::template read_attempt<T>>;

        /// Waits for a set() since the last call, or since subscribe(), and gives the latest value. The operation
        /// converts to a task<T>.
        ///
        /// Resumes:  on any worker of the awaiting task's executor.
        /// Lifetime: the subscriber must outlive the await.
        /// Cancel:   leaves the change for the next call.
        /// Throws:   cancelled; what copying the value threw.
        next_operation next() { return values_->template read<T>(place_); }

    private:
        friend watched;
        explicit subscriber(std::shared_ptr<series> values) noexcept
            : values_{std::move(values)}, place_{values_->end()} {}

        std::shared_ptr<series> values_;
        typename series::cursor place_;
    };

    watched()
        requires std::default_initializable<T>
        : watched(T()) {}
    explicit watched(T initial) { set(std::move(initial)); }
    watched(const watched&) = delete;
    watched& operator=(const watched&) = delete;
    ~watched() = default;

    /// Wakes the subscribers, even if the value equals the last.
    void set(T value) { values_->add(std::move(value)); }
    [[nodiscard]] T get() const { return values_->latest(); }

    /// To miss no change, subscribe first and call get() afterwards.
    [[nodiscard]] subscriber subscribe() const noexcept { return subscriber{values_}; }

private:
    std::shared_ptr<series> values_ = std::make_shared<series>(1, "a change of a watched value");
};

} // namespace millrace
