#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace::detail {

struct parsed_time {
    std::int64_t seconds = 0; ///< Counts from 1970, in UTC if the text had an offset.
    std::int32_t nanosecond = 0;
    bool has_clock = false;
    bool has_offset = false;
    /// An offset follows the minutes of a time that follows a blank, as in "2024-01-05 14:00-18:00".
    bool may_be_range = false;

    // Each conversion returns nothing if the time would have to be rounded, or is out of range.
    [[nodiscard]] std::optional<std::int32_t> in_days() const noexcept;
    [[nodiscard]] std::optional<std::int64_t> in_microseconds() const noexcept;
    [[nodiscard]] std::optional<std::int64_t> in_nanoseconds() const noexcept;
};

/// Parses a date with the year first and dashes or slashes; then optionally a time, a fraction and an offset.
std::optional<parsed_time> parse_iso_time(std::string_view text) noexcept;

/// Parses a time of day, as a time on the first day of 1970: hours and minutes; then optionally seconds, a fraction,
/// and AM or PM.
std::optional<parsed_time> parse_clock(std::string_view text) noexcept;

/// Says which parts of its format's clock a text must have. Spreadsheets and scripts leave out midnight, and seconds or
/// fractions that are zero.
enum class clock_parts : std::uint8_t { all, any };

/// Follows a format of %Y %y %m %b %B %d %a %A %H %I %M %S %f %p %z and %%. Names are English.
/// Unlike strptime, it is the same on every system and in every locale.
std::optional<parsed_time> parse_time(std::string_view text, std::string_view format, clock_parts needed) noexcept;

/// Returns the rest of a text whose start fits `format`. The day need not exist.
std::optional<std::string_view> text_after(std::string_view text, std::string_view format) noexcept;

} // namespace millrace::detail
