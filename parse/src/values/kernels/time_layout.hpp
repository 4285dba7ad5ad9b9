#pragma once

#include <array>
#include <cstdint>

namespace millrace::detail {

/// The parts of the clock come last.
enum class time_part : std::uint8_t {
    none,
    year,
    short_year,
    month,
    month_name,
    weekday,
    day,
    hour,
    twelve_hour,
    minute,
    second,
    half_day,
    milliseconds,
    microseconds, ///< The three digits after the milliseconds, if there are any.
    offset_hours, ///< Includes the sign, and a colon if one follows.
    offset_minutes,
};

/// A step covers at most four bytes of a cell: a part, and then `mark` unless `mark` is zero.
struct time_step {
    time_part part = time_part::none;
    char mark = 0;
};

/// Says how the kernels read a column of times.
struct time_layout {
    bool takes_local = true;
    bool takes_offsets = true;
    bool nanoseconds = false;
    /// Applies to a month, day or hour. It is two if some parts have no mark between them.
    std::uint8_t fewest_digits = 1;
    std::uint8_t step_count = 0;
    std::array<time_step, 14> steps{}; ///< The steps of a format are so few that they stay within the text's padding.
};

inline constexpr time_layout any_iso_time;

} // namespace millrace::detail
