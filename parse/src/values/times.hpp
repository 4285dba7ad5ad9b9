#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace::detail {

struct parsed_time {
    std::int64_t microseconds = 0; ///< Since 1970, in UTC if the text had an offset.
    bool has_clock = false;
};

inline constexpr std::int64_t microseconds_a_day = 86'400'000'000;

/// Year first, with dashes or slashes; then optionally a time, a fraction and an offset.
/// A fraction finer than a microsecond is refused, not rounded.
std::optional<parsed_time> parse_iso_time(std::string_view text) noexcept;

/// Follows a format of %Y %y %m %d %H %I %M %S %f %p %z %b %B and %%. Month names are English.
/// Unlike strptime, it is the same on every system and in every locale.
std::optional<parsed_time> parse_time(std::string_view text, std::string_view format) noexcept;

/// Throws usage_error unless parse_time knows each directive and the format has a year.
void check_time_format(std::string_view format);

} // namespace millrace::detail
