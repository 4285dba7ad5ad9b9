#pragma once

#include <concepts>
#include <optional>

namespace millrace {

/// Whether a table has a header: true, false, or unset, which lets the reader decide from the file.
///
/// Unlike a std::optional<bool>, it converts to its value, so `if (options.header)` asks whether a header is allowed.
class header_option {
public:
    constexpr header_option() noexcept = default;
    constexpr header_option(std::nullopt_t /*unset*/) noexcept {}

    // A bool is assigned and not converted, or `is_plain ? options.header : false` would be ambiguous.
    template <std::convertible_to<bool> Bool>
        requires(!std::same_as<Bool, header_option>)
    constexpr header_option& operator=(const Bool& has_header) noexcept {
        value_ = static_cast<bool>(has_header);
        return *this;
    }

    /// Converts to false only if the option was set to false.
    constexpr operator bool() const noexcept { return value_or(true); }

    [[nodiscard]] constexpr bool has_value() const noexcept { return value_.has_value(); }
    [[nodiscard]] constexpr bool value_or(bool otherwise) const noexcept { return value_.value_or(otherwise); }
    constexpr void reset() noexcept { value_.reset(); }

    constexpr bool operator==(std::nullopt_t /*unset*/) const noexcept { return !has_value(); }

private:
    std::optional<bool> value_;
};

} // namespace millrace
