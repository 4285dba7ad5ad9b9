#include "text/ascii.hpp"
#include "text/messages.hpp"

#include <millrace/parse/table/schema.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <array>
#include <cstdio>

namespace millrace {
namespace {

using detail::concat;

constexpr std::array<std::string_view, 9> type_names{"bool",    "int32", "int64",     "float32", "float64",
                                                     "decimal", "date",  "timestamp", "string"};

std::optional<data_type> decimal_type(std::string_view arguments) {
    const std::size_t comma = arguments.find(',');
    if (!arguments.starts_with('(') || !arguments.ends_with(')') || comma == std::string_view::npos)
        return std::nullopt;
    const auto precision = parse_as<std::uint8_t>(strip(arguments.substr(1, comma - 1)));
    const auto scale = parse_as<std::uint8_t>(strip(arguments.substr(comma + 1, arguments.size() - comma - 2)));
    if (!precision || !scale || *precision < 1 || *precision > 38 || *scale > *precision) return std::nullopt;
    return data_type{type_id::decimal, *precision, *scale};
}

data_type type_named(std::string_view text) {
    const std::string_view word = text.substr(0, text.find('('));
    const auto* found = std::ranges::find_if(
        type_names, [&](std::string_view name) { return detail::equal_but_for_case(name, strip(word)); });
    const auto id = static_cast<type_id>(found - type_names.begin());
    if (found != type_names.end() && id != type_id::decimal && word == text) return id;
    if (const auto type = id == type_id::decimal ? decimal_type(text.substr(word.size())) : std::nullopt) return *type;
    throw usage_error{concat("schema: ", detail::in_quotes(text),
                             " is not a type; the types are bool, int32, int64, float32, float64, ",
                             "decimal(P,S) with P from 1 to 38, date, timestamp and string")};
}

/// Takes `"a ""b"""` off the front.
std::string take_quoted_name(std::string_view& text) {
    std::string name;
    for (;;) {
        const std::size_t closing = text.find('"');
        if (closing == std::string_view::npos) throw usage_error{"schema: a quote around a name is never closed"};
        name += text.substr(0, closing);
        text.remove_prefix(closing + 1);
        if (!detail::take(text, '"')) return name;
        name += '"';
    }
}

field take_field(std::string_view& text) {
    text = strip_left(text);
    const bool quoted = detail::take(text, '"');
    std::string name = quoted ? take_quoted_name(text) : "";
    std::size_t end = std::min(text.find(','), text.size());
    const std::size_t colon = text.substr(0, end).rfind(':');
    if (colon == std::string_view::npos || (quoted && !strip(text.substr(0, colon)).empty())) {
        throw usage_error{concat("schema: ", detail::in_quotes(text.substr(0, end)),
                                 " is not NAME:TYPE; a name with a comma goes in double quotes")};
    }
    if (text.find('(', colon) < end) end = std::min(text.find(',', text.find(')', colon)), text.size());
    if (!quoted) name = strip(text.substr(0, colon));
    const data_type type = type_named(strip(text.substr(colon + 1, end - colon - 1)));
    text.remove_prefix(std::min(end + 1, text.size()));
    return {std::move(name), type};
}

} // namespace

schema schema::from_string(std::string_view text) {
    std::vector<field> fields;
    while (!strip(text).empty()) fields.push_back(take_field(text));
    return schema{std::move(fields)};
}

std::string schema::to_string() const {
    std::string text;
    for (const field& each : fields_) {
        if (!text.empty()) text += ',';
        const bool quoted = each.name.find_first_of(",\"") != std::string::npos || strip(each.name) != each.name;
        if (quoted) text += '"';
        for (const char byte : each.name) text.append(byte == '"' ? 2 : 1, byte);
        text += (quoted ? "\":" : ":") + millrace::to_string(each.type);
    }
    return text;
}

std::optional<std::size_t> schema::find(std::string_view name) const noexcept {
    std::size_t similar = 0;
    std::size_t similar_count = 0;
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        if (fields_[index].name == name) return index;
        if (detail::equal_but_for_case(fields_[index].name, name) && similar_count++ == 0) similar = index;
    }
    return similar_count == 1 ? std::optional{similar} : std::nullopt;
}

std::string to_string(data_type type) {
    const std::string_view name = type_names.at(static_cast<std::size_t>(type.id));
    return type.id == type_id::decimal ? concat(name, '(', type.precision, ',', type.scale, ')') : std::string{name};
}

std::string to_string(decimal value, unsigned scale) {
    __extension__ using wide = unsigned __int128;
    wide magnitude = static_cast<wide>(value.high) << 64U | value.low;
    if (value.high < 0) magnitude = 0 - magnitude;
    std::string text;
    for (unsigned digits = 0; magnitude != 0 || digits <= scale; ++digits, magnitude /= 10) {
        if (digits == scale && scale != 0) text += '.';
        text += static_cast<char>('0' + static_cast<int>(magnitude % 10));
    }
    if (value.high < 0) text += '-';
    return {text.rbegin(), text.rend()};
}

std::string to_string(date value) {
    const std::chrono::year_month_day day{std::chrono::sys_days{value}};
    std::array<char, 24> text{};
    std::snprintf(text.data(), text.size(), "%04d-%02u-%02u", static_cast<int>(day.year()),
                  static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
    return text.data();
}

std::string to_string(timestamp value) {
    const date day = std::chrono::floor<date::duration>(value);
    const auto seconds = static_cast<int>((value - day).count() / 1'000'000);
    const auto fraction = static_cast<int>((value - day).count() % 1'000'000);
    std::array<char, 48> text{};
    std::snprintf(text.data(), text.size(), "T%02d:%02d:%02d.%06d", seconds / 3600, seconds / 60 % 60, seconds % 60,
                  fraction);
    return to_string(day).append(text.data(), fraction != 0 ? 16 : 9);
}

} // namespace millrace
