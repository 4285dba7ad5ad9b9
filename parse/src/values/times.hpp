#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace::detail {

struct parsed_time {
    std::int64_t seconds = 0; ///< Since 1970, in UTC if the text had an offset.
    std::int32_t nanosecond = 0;
    bool has_clock = false;
    bool has_offset = false;
    bool may_be_range = false; ///< As in "2024-01-05 14:00-18:00": after a blank, an offset follows the minutes.

    // Each gives nothing where the time would have to be rounded, or is out of range.
    [[nodiscard]] std::optional<std::int32_t> in_days() const noexcept;
    [[nodiscard]] std::optional<std::int64_t> in_microseconds() const noexcept;
    [[nodiscard]] std::optional<std::int64_t> in_nanoseconds() const noexcept;
};

/// Year first, with dashes or slashes; then optionally a time, a fraction and an offset.
std::optional<parsed_time> parse_iso_time(std::string_view text) noexcept;

/// A time of day, on the first day of 1970: hours and minutes; then optionally seconds, a fraction, and AM or PM.
std::optional<parsed_time> parse_clock(std::string_view text) noexcept;

/// What a text must have of its format's clock. Spreadsheets and scripts leave out midnight, and
/// seconds or fractions that are zero.
enum class clock_parts : std::uint8_t { all, any };

/// Follows a format of %Y %y %m %b %B %d %a %A %H %I %M %S %f %p %z and %%. Names are English.
/// Unlike strptime, it is the same on every system and in every locale.
std::optional<parsed_time> parse_time(std::string_view text, std::string_view format, clock_parts needed) noexcept;

/// What is left of a text that starts in this format. The day need not exist.
std::optional<std::string_view> text_after(std::string_view text, std::string_view format) noexcept;

} // namespace millrace::detail
