#pragma once

#include "text/json_text.hpp"
#include "values/values.hpp"

#include <cmath>
#include <cstring>

namespace millrace::detail {

/// JSON has one spelling of numbers, whatever the options say of those in strings.
inline const value_syntax json_number_syntax{};

/// Converts a JSON number for an inferred int64 or float64 column. False if the value would not say what the
/// text does: an integer that does not fit exactly, or a finite number that would be infinite.
inline bool convert_json_number(std::string_view text, json_kind kind, type_id type, value_slot& value) {
    if (type == type_id::int64 && kind != json_kind::integer) return false;
    value_rule rule;
    rule.type = type;
    rule.inferred = kind == json_kind::integer;
    if (!convert_value(text, rule, json_number_syntax, value)) return false;
    double real = 0;
    std::memcpy(&real, value.bytes, sizeof real);
    return type == type_id::int64 || !std::isinf(real) || text.ends_with("Infinity");
}

} // namespace millrace::detail
