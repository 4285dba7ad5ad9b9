#include <millrace/parse/table/schema.hpp>

#include <array>
#include <cstdio>

namespace millrace {
namespace {

/// Returns a text such as "06:45:00". A `fraction` that is not zero follows with `digits` digits.
std::string clock_string(std::int64_t seconds, std::int64_t fraction, int digits) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%02d:%02d:%02d.%0*d", static_cast<int>(seconds / 3600),
                  static_cast<int>(seconds / 60 % 60), static_cast<int>(seconds % 60), digits,
                  static_cast<int>(fraction));
    const std::string_view whole = text.data();
    return std::string{fraction != 0 ? whole : whole.substr(0, whole.find('.'))};
}

std::string instant_string(std::int64_t ticks, std::int64_t ticks_a_second, int digits) {
    const std::int64_t ticks_a_day = ticks_a_second * 86'400;
    const bool borrows = ticks % ticks_a_day < 0;
    const date day{date::duration{static_cast<std::int32_t>(ticks / ticks_a_day - (borrows ? 1 : 0))}};
    const std::int64_t since_midnight = ticks % ticks_a_day + (borrows ? ticks_a_day : 0);
    return to_string(day) + 'T' +
           clock_string(since_midnight / ticks_a_second, since_midnight % ticks_a_second, digits);
}

} // namespace

std::string to_string(decimal value, unsigned scale) {
    __extension__ using wide = unsigned __int128;
    wide magnitude = static_cast<wide>(value.high) << 64U | value.low;
    if (value.high < 0) magnitude = 0 - magnitude;
    // Dividing 128 bits is slow, so it is done once, and only for a number that needs more than 19 digits.
    constexpr std::uint64_t ten_to_19 = 10'000'000'000'000'000'000U;
    const auto leading = magnitude < ten_to_19 ? 0 : static_cast<std::uint64_t>(magnitude / ten_to_19);
    std::string text = std::to_string(static_cast<std::uint64_t>(magnitude - wide{leading} * ten_to_19));
    if (leading != 0) text = std::to_string(leading).append(19 - text.size(), '0') + text;
    if (text.size() <= scale) text.insert(0, scale + 1 - text.size(), '0');
    if (scale != 0) text.insert(text.size() - scale, 1, '.');
    if (value.high < 0) text.insert(0, 1, '-');
    return text;
}

std::string to_string(date value) {
    const std::chrono::year_month_day day{std::chrono::sys_days{value}};
    std::array<char, 24> text{};
    std::snprintf(text.data(), text.size(), "%04d-%02u-%02u", static_cast<int>(day.year()),
                  static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
    return text.data();
}

std::string to_string(timestamp value) { return instant_string(value.time_since_epoch().count(), 1'000'000, 6); }

std::string detail::nanoseconds_to_string(timestamp_ns value) {
    return instant_string(value.time_since_epoch().count(), 1'000'000'000, 9);
}

std::string to_string(time_of_day value) {
    return clock_string(value.count() / 1'000'000, value.count() % 1'000'000, 6);
}

} // namespace millrace
