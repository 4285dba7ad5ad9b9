#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace millrace::detail {

// These functions follow the proleptic Gregorian calendar, for the years 0 to 9999.

inline constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                              "may",       "june",     "july",     "august",
                                                              "september", "october",  "november", "december"};
inline constexpr std::array<std::string_view, 7> weekday_names{"monday", "tuesday",  "wednesday", "thursday",
                                                               "friday", "saturday", "sunday"};

constexpr bool is_valid_day(unsigned year, unsigned month, unsigned day) noexcept {
    constexpr std::uint32_t days_over_28 =
        0b11'10'11'10'11'11'10'11'10'11'00'11'00; // Each month has two bits, December first.
    if (month - 1 >= 12) return false;
    if (day - 1 < 28 + (days_over_28 >> (2 * month) & 3U)) return true;
    return month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

constexpr std::int32_t days_since_epoch(unsigned year, unsigned month, unsigned day) noexcept {
    // Years start in March, so that a leap day comes last, and 400 years early, so that no year is negative.
    const unsigned early = month <= 2 ? 1 : 0;
    const unsigned years = year + 400 - early;
    const unsigned months = month + 12 * early - 3;
    const unsigned days = years * 365 + years / 4 - years / 100 + years / 400 + (months * 979 + 15) / 32 + day - 1;
    return static_cast<std::int32_t>(days) - (719'468 + 146'097);
}

/// Returns the weekday, from 1 for Monday. 1970 began on a Thursday.
constexpr unsigned weekday_of(std::int32_t days) noexcept { return static_cast<unsigned>((days % 7 + 10) % 7 + 1); }

} // namespace millrace::detail
