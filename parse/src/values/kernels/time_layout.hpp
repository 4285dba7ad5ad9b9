#pragma once

#include <array>
#include <cstdint>

namespace millrace::detail {

/// Those of the clock come last.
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
    microseconds, ///< The next three digits, if there are any.
    offset_hours, ///< With the sign, and a colon if one follows.
    offset_minutes,
};

/// At most four bytes of a cell: a part, and the mark after it unless that is zero.
struct time_step {
    time_part part = time_part::none;
    char mark = 0;
};

/// How the kernels read a column of times.
struct time_layout {
    bool takes_local = true;
    bool takes_offsets = true;
    bool nanoseconds = false;
    std::uint8_t fewest_digits = 1; ///< Of a month, day or hour. Two if some parts have no mark between them.
    std::uint8_t step_count = 0;
    std::array<time_step, 14> steps{}; ///< Of a format. So few that they stay within the text's padding.
};

inline constexpr time_layout any_iso_time;

} // namespace millrace::detail
