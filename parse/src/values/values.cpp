#include "values/values.hpp"

#include "text/ascii.hpp"
#include "values/numbers.hpp"
#include "values/times.hpp"

namespace millrace::detail {
namespace {

std::optional<bool> parse_bool(std::string_view text, bool inferred) noexcept {
    const auto is = [&](std::string_view word) { return equal_but_for_case(text, word); };
    if (is("true") || (!inferred && (is("1") || is("t") || is("yes") || is("y")))) return true;
    if (is("false") || (!inferred && (is("0") || is("f") || is("no") || is("n")))) return false;
    return std::nullopt;
}

bool convert_time(std::string_view text, const value_rule& rule, const value_syntax& syntax,
                  value_slot& value) noexcept {
    const clock_parts needed = syntax.proves ? clock_parts::any : clock_parts::all;
    const std::optional<parsed_time> time =
        rule.time_format.empty() ? parse_iso_time(text) : parse_time(text, rule.time_format, needed);
    if (!time) return false;
    if (rule.inferred && time->may_be_range && (rule.time_format.empty() || rule.format_is_proven)) return false;
    if (rule.type.id == type_id::date) return !(rule.inferred && time->has_clock) && store(time->in_days(), value);
    if ((rule.inferred || rule.checks_offsets) && time->has_offset != rule.type.utc) return false;
    return store(rule.type.nanoseconds ? time->in_nanoseconds() : time->in_microseconds(), value);
}

bool convert_time_of_day(std::string_view text, value_slot& value) noexcept {
    const std::optional<parsed_time> time = parse_clock(text);
    return time && store(time->in_microseconds(), value);
}

} // namespace

bool value_syntax::is_null_word(std::string_view text) const noexcept {
    return std::ranges::find(null_words, text) != null_words.end();
}

bool value_syntax::means_no_value(std::string_view text, bool type_is_given) const noexcept {
    if (!proves && !type_is_given) return false;
    if (text.size() > 4) return text.starts_with("0000-00-00") && text.find_first_not_of("0-: T.") == text.npos;
    if (text.empty() || is_digit(text.front())) return false;
    const auto is = [&](std::string_view word) { return equal_but_for_case(text, word); };
    return is("na") || is("n/a") || is("#n/a") || is("null") || text == "\\N";
}

std::size_t value_bytes(type_id type) noexcept {
    switch (type) {
    case type_id::int32:
    case type_id::float32:
    case type_id::date: return 4;
    case type_id::int64:
    case type_id::uint64:
    case type_id::float64:
    case type_id::time:
    case type_id::timestamp: return 8;
    case type_id::decimal: return 16;
    default: return 0;
    }
}

bool convert_value(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value) {
    switch (rule.type.id) {
    case type_id::string:
    case type_id::category: return true;
    case type_id::boolean: return store(parse_bool(text, rule.inferred), value);
    case type_id::date:
    case type_id::timestamp: return convert_time(text, rule, syntax, value);
    case type_id::time: return convert_time_of_day(text, value);
    default: return value_bytes(rule.type.id) != 0 && convert_number(text, rule, syntax, value);
    }
}

bool fits(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    value_slot ignored{};
    return convert_value(text, rule, syntax, ignored);
}

} // namespace millrace::detail
