#pragma once

#include <millrace/export.hpp>
#include <millrace/parse/detail/words.hpp>
#include <millrace/parse/table/schema.hpp>

#include <bit>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace millrace {
namespace detail {

MILLRACE_API bool parse_value(std::string_view text, bool& value) noexcept;
MILLRACE_API bool parse_value(std::string_view text, float& value) noexcept;
MILLRACE_API bool parse_value(std::string_view text, double& value) noexcept;

MILLRACE_API bool parse_value(std::string_view text, std::string_view format, date& value);
MILLRACE_API bool parse_value(std::string_view text, std::string_view format, timestamp& value);
MILLRACE_API bool parse_value(std::string_view text, std::string_view format, timestamp_ns& value);

/// from_chars takes no plus sign.
constexpr std::string_view without_plus(std::string_view text) noexcept {
    return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

template <std::integral T>
[[gnu::noinline]] bool parse_any_integer(std::string_view text, T& value) noexcept {
    text = without_plus(text);
    const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    return fault == std::errc{} && stop == text.data() + text.size();
}

template <std::integral T>
inline bool parse_value(std::string_view text, T& value) noexcept {
    const bool negative = std::is_signed_v<T> && text.starts_with('-');
    std::uint64_t digits = 0;
    if (!short_digits({text.data() + negative, text.size() - negative}, digits)) [[unlikely]]
        return parse_any_integer(text, value);
    value = static_cast<T>(negative ? 0 - digits : digits);
    return sizeof(T) >= 8 || digits <= static_cast<std::uint64_t>(std::numeric_limits<T>::max()) + negative;
}

/// Parses 1 to 2 * `bytes` hex digits, after an optional 0x, into `bits`.
MILLRACE_API bool parse_hex_bits(std::string_view text, std::size_t bytes, std::endian order,
                                 std::uint64_t& bits) noexcept;

} // namespace detail

template <class T>
concept parsable = std::integral<T> || std::same_as<T, float> || std::same_as<T, double>;

/// Parses the whole of `text`, independently of the locale. Returns nothing if the text is not a T. Blanks are not
/// skipped.
///
/// An integer that does not fit is refused. A float is correctly rounded, which by IEEE 754 takes an
/// overflow to infinity; "inf" and "nan" are numbers. A bool is true or false in any case, or 1 or 0.
template <parsable T>
[[nodiscard]] std::optional<T> parse_as(std::string_view text) noexcept {
    T value{};
    return detail::parse_value(text, value) ? std::optional{value} : std::nullopt;
}

template <class T>
concept parsable_time = std::same_as<T, date> || std::same_as<T, timestamp> || std::same_as<T, timestamp_ns>;

/// Parses the whole of `text` as a date or time, as the readers do, or returns nothing. `format` is as for the option
/// date_format, and ISO 8601 if it is empty. A time with an offset is converted to UTC, and a value that T would have
/// to round is refused. Throws usage_error for a format that cannot work.
template <parsable_time T>
[[nodiscard]] std::optional<T> parse_as(std::string_view text, std::string_view format = {}) {
    T value{};
    return detail::parse_value(text, format, value) ? std::optional{value} : std::nullopt;
}

/// Returns the T whose bits are given by the hex digits, after an optional 0x: "3F800000" is 1.0f and "FF" is the
/// int8_t -1. With std::endian::little the first pair of digits is the lowest byte.
template <parsable T>
    requires(!std::same_as<T, bool>)
[[nodiscard]] std::optional<T> parse_hex(std::string_view text, std::endian order = std::endian::big) noexcept {
    std::uint64_t bits = 0;
    if (!detail::parse_hex_bits(text, sizeof(T), order, bits)) return std::nullopt;
    if constexpr (std::integral<T>) {
        return static_cast<T>(bits);
    } else {
        return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(bits));
    }
}

/// Whether the text is an optional sign followed by any number of decimal digits.
[[nodiscard]] MILLRACE_API bool is_integer(std::string_view text) noexcept;
/// Whether parse_as<double> accepts the text.
[[nodiscard]] MILLRACE_API bool is_number(std::string_view text) noexcept;
/// Whether the text consists of hex digits, of any length, after an optional 0x.
[[nodiscard]] MILLRACE_API bool is_hex(std::string_view text) noexcept;

} // namespace millrace
