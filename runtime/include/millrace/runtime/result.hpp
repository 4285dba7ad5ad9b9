#pragma once

#include <millrace/runtime/detail/stored.hpp>

#include <exception>
#include <variant>

namespace millrace {

/// The value of an await, or the exception that it threw.
template <task_value T>
class [[nodiscard]] result {
public:
    using stored_type = detail::stored_t<T>;

    result(std::in_place_t /*tag*/, stored_type value) : state_{std::in_place_index<0>, std::move(value)} {}
    explicit result(const std::exception_ptr& failure) noexcept : state_{std::in_place_index<1>, failure} {}

    [[nodiscard]] bool has_value() const noexcept { return state_.index() == 0; }
    explicit operator bool() const noexcept { return has_value(); }

    /// The exception, or null.
    [[nodiscard]] std::exception_ptr error() const noexcept { return has_value() ? nullptr : *std::get_if<1>(&state_); }

    /// These return the value, or rethrow the exception if there is no value.
    stored_type& value() & { return checked(*this); }
    const stored_type& value() const& { return checked(*this); } // NOLINT(modernize-use-nodiscard): called to rethrow
    stored_type value() && { return std::move(checked(*this)); }
    stored_type& operator*() { return value(); }
    const stored_type& operator*() const { return value(); }
    stored_type* operator->() { return &value(); }
    const stored_type* operator->() const { return &value(); }

private:
    static auto& checked(auto& self) {
        if (!self.has_value()) std::rethrow_exception(self.error());
        return std::get<0>(self.state_);
    }

    std::variant<stored_type, std::exception_ptr> state_;
};

namespace detail {

template <class T, awaitable A>
task<result<T>> catch_into_result(A work) {
    using outcome = result<T>;
    try {
        if constexpr (std::is_void_v<T>) {
            co_await static_cast<A&&>(work);
            co_return outcome{std::in_place, std::monostate{}};
        } else {
            auto value = co_await static_cast<A&&>(work);
            co_return outcome{std::in_place, std::move(value)};
        }
    } catch (...) {
        co_return outcome{std::current_exception()};
    }
}

} // namespace detail

/// Awaits `work`, and gives its value or its exception as a result. The await never throws.
template <awaitable A>
task<result<await_result_t<A>>> as_result(A work) {
    return detail::forwarding(detail::catch_into_result<await_result_t<A>>(std::move(work)));
}

} // namespace millrace
