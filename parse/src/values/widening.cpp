#include "values/numbers.hpp"
#include "values/readings.hpp"
#include "values/time_formats.hpp"

#include <algorithm>
#include <array>

namespace millrace::detail {
namespace {

value_rule as_text(const value_rule& rule) { return {type_id::string, rule.inferred}; }

/// A space and an apostrophe have twins outside ASCII.
bool may_hold(std::string_view text, std::string_view mark) noexcept {
    const auto is_wide = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
    return text.find(mark) != std::string_view::npos || std::ranges::any_of(text, is_wide);
}

/// The narrowest rule that reads `text` with this decimal mark. A thousands mark, once known, stays.
value_rule with_decimal(char decimal, std::string_view text, value_rule rule, const value_syntax& syntax) {
    const std::string known = rule.thousands(syntax);
    for (const char* thousands : {"", ",", ".", " ", "'"}) {
        if (!may_hold(text, thousands)) continue;
        rule.marks = {decimal, known.empty() ? thousands : known};
        if (rule.marks->thousands.starts_with(decimal)) continue;
        if (value_rule wider = widen_type_for(text, rule, syntax); wider.type.id != type_id::string) return wider;
    }
    return as_text(rule);
}

value_rule widen_marks(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    if (!may_be_number(text, syntax)) return as_text(rule);
    const char decimal = rule.decimal(syntax);
    const char other = decimal == '.' ? ',' : '.';
    // Whole numbers mean the same under either decimal mark. Fractions do not.
    const bool may_change = rule.type.id == type_id::int64;
    value_rule kept = with_decimal(decimal, text, rule, syntax);
    if (rule.marks) return kept.marks || !may_change ? kept : with_decimal(other, text, rule, syntax);

    // Nothing is proven yet, so this one value has to do it.
    std::vector readings{std::move(kept), with_decimal(other, text, rule, syntax)};
    keep_distinct(readings);
    const std::array values{std::string{text}};
    if (readings.size() != 1 || !is_proof(readings[0], values, syntax)) return as_text(rule);
    return may_change || readings[0].decimal(syntax) == decimal ? readings[0] : as_text(rule);
}

value_rule widen_clock(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    for (std::string& format : formats_shaped_like(text)) {
        if (!adds_clock_parts(format, rule.time_format)) continue;
        value_rule longer = rule;
        longer.time_format = std::move(format);
        return widen_type_for(text, longer, syntax);
    }
    return as_text(rule);
}

} // namespace

value_rule widen_type_for(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    if (fits(text, rule, syntax)) return rule;
    if (rule.type.id != type_id::int64 && rule.type.id != type_id::date) return as_text(rule);
    value_rule wider = rule;
    wider.type = rule.type.id == type_id::int64 ? type_id::float64 : type_id::timestamp;
    return fits(text, wider, syntax) ? wider : as_text(rule);
}

value_rule widen_for(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    value_rule wider = widen_type_for(text, rule, syntax);
    if (wider.type.id != type_id::string || !syntax.proves) return wider;
    if (rule.type.id == type_id::int64 || rule.type.id == type_id::float64) return widen_marks(text, rule, syntax);
    return rule.format_is_proven ? widen_clock(text, rule, syntax) : wider;
}

} // namespace millrace::detail
