#pragma once

#include "values/print/printed_text.hpp"

#include <millrace/parse/read/blocks.hpp>
#include <millrace/parse/table/schema.hpp>

namespace millrace::detail {

/// As json_string.
std::string as_json(std::string_view bytes);

/// `value` points to a number, a date or a time, as a column of that type holds it.
std::string as_json(data_type type, const void* value);

/// One array of strings a line, each as as_json() spells it.
void encode_as_json_arrays(const record_block& records, printed_text& out);

} // namespace millrace::detail
