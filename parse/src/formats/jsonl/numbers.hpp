#pragma once

#include "text/json_text.hpp"
#include "values/values.hpp"

#include <cstring>

namespace millrace::detail {

/// Converts a JSON number for an inferred column. Returns false if the column's type would change the number.
inline bool convert_json_number(std::string_view text, json_kind kind, data_type type, value_slot& value) {
    return (type.id != type_id::int64 || kind == json_kind::integer) &&
           convert_value(text, {type, true}, plain_syntax, value);
}

} // namespace millrace::detail
