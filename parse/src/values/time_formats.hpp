#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Throws usage_error unless parse_time knows each directive and the format has a year.
void check_time_format(std::string_view format);

/// Returns the date formats that are in common use.
std::span<const std::string_view> common_day_formats() noexcept;

/// Returns false for most texts that fit none of common_day_formats().
bool may_be_day(std::string_view text) noexcept;

/// If `text` starts in the format `day`, returns the format of the rest: ", 9:05:30 PM" gives ", %I:%M:%S %p". The day
/// need not exist.
std::optional<std::string> clock_after(std::string_view text, std::string_view day);

/// Returns whether `longer` is `format` with more of a clock: a whole clock, seconds or a fraction.
bool adds_clock_parts(std::string_view longer, std::string_view format) noexcept;

/// Returns whether two formats start alike, but for the order of day and month.
bool swaps_day_and_month(std::string_view format, std::string_view other);

} // namespace millrace::detail
