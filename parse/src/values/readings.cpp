#include "values/readings.hpp"

#include "text/ascii.hpp"
#include "values/calendar.hpp"
#include "values/numbers.hpp"
#include "values/time_formats.hpp"
#include "values/times.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <chrono>

namespace millrace::detail {
namespace {

bool is_text(const value_rule& rule) noexcept { return rule.type.id == type_id::string; }

/// A column's first value decides whether its times are UTC.
value_rule first_time_rule(std::string_view text, const std::string& format, bool proven, const value_syntax& syntax) {
    value_rule rule{type_id::date, true, format, proven};
    if (value_rule local = widen_type_for(text, rule, syntax); !is_text(local)) return local;
    rule.type = type_id::timestamp;
    rule.type.utc = true;
    return widen_type_for(text, rule, syntax);
}

/// "612 345 678": the values of a code have one shape, where amounts vary.
bool resembles_code(std::string_view text) noexcept {
    std::size_t groups = 1;
    take(text, '+');
    while (take_digits(text).size() == 3) {
        if (!take(text, '.') && !take(text, ' ')) return text.empty() && groups >= 3;
        ++groups;
    }
    return false;
}

/// "1.13.1000" is a version, and "12-25-0042" a part's number. But 01.01.0001 is how some programs write no date.
bool has_likely_year(std::string_view text, std::string_view format) noexcept {
    constexpr std::int64_t seconds_to_1500 = std::chrono::seconds{std::chrono::years{1500 - 1970}}.count();
    const std::optional<parsed_time> time = parse_time(text, format, clock_parts::any);
    return time && (time->seconds >= seconds_to_1500 || time->in_days() == days_since_epoch(1, 1, 1));
}

} // namespace

value_rule first_rule_for(std::string_view text, const std::string& own_format, const value_syntax& syntax) {
    if (!own_format.empty()) return first_time_rule(text, own_format, false, syntax);
    for (const type_id narrowest : {type_id::int64, type_id::boolean}) {
        if (value_rule rule = widen_type_for(text, {narrowest, true}, syntax); !is_text(rule)) return rule;
    }
    return first_time_rule(text, {}, false, syntax);
}

std::vector<value_rule> readings_of(std::string_view text, const value_syntax& syntax) {
    std::vector<value_rule> readings;
    for (const char decimal : std::string_view{may_be_number(text, syntax) ? ".," : ""})
        readings.push_back(widen_for(text, {.type = type_id::int64, .inferred = true, .marks = {{decimal}}}, syntax));
    for (const std::string& format : formats_shaped_like(text))
        readings.push_back(first_time_rule(text, format, true, syntax));
    std::erase_if(readings, is_text);
    return readings;
}

std::vector<value_rule> readings_of_all(std::span<const std::string> values, const value_syntax& syntax) {
    if (values.empty()) return {};
    std::vector<value_rule> readings = readings_of(values.front(), syntax);
    for (value_rule& reading : readings) {
        // From the start again after widening, since a float may not hold the earlier whole numbers.
        const auto is_read = [&](const std::string& value) { return fits(value, reading, syntax); };
        for (auto misfit = values.begin(); (misfit = std::ranges::find_if_not(values, is_read)) != values.end();)
            reading = widen_for(*misfit, reading, syntax);
    }
    keep_distinct(readings);
    return readings;
}

void keep_distinct(std::vector<value_rule>& readings) {
    std::erase_if(readings, is_text);
    // There are at most two of numbers, and they come first. If they agree on the thousands, either
    // they agree on the decimal mark too or no value has one.
    if (readings.size() >= 2 && readings[0].marks && readings[1].marks &&
        readings[0].marks->thousands == readings[1].marks->thousands)
        readings.erase(readings.begin() + 1);
}

bool goes_against_options(const value_rule& reading, const value_syntax& syntax) {
    if (reading.format_is_proven) return swaps_day_and_month(reading.time_format, syntax.date_format);
    if (!reading.marks) return false;
    const auto& [decimal, thousands] = *reading.marks;
    const bool uses_point = decimal == '.' && (reading.type.id == type_id::float64 || thousands == ",");
    if (syntax.decimal == ',' && uses_point) return true;
    return !syntax.thousands.empty() &&
           (thousands.empty() ? syntax.thousands[0] == decimal : thousands != syntax.thousands);
}

bool is_proof(const value_rule& reading, std::span<const std::string> values, const value_syntax& syntax) {
    if (goes_against_options(reading, syntax)) return false;
    if (!reading.marks) {
        const auto is_date = [&](const std::string& value) { return has_likely_year(value, reading.time_format); };
        return reading.time_format.find("%y") == std::string::npos && std::ranges::any_of(values, is_date);
    }
    return !std::ranges::all_of(values, resembles_code) && !std::ranges::all_of(values, is_ip_address);
}

bool is_ip_address(std::string_view text) noexcept {
    const auto take_byte = [&] { return parse_as<std::uint8_t>(take_digits(text)).has_value(); };
    const auto take_another = [&] { return take(text, '.') && take_byte(); };
    return take_byte() && take_another() && take_another() && take_another() && text.empty();
}

} // namespace millrace::detail
