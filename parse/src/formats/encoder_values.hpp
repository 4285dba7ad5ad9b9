#pragma once

#include "values/print/printed_text.hpp"

#include <millrace/parse/read/blocks.hpp>
#include <millrace/parse/table/schema.hpp>

namespace millrace::detail {

/// Does what json_string does.
std::string as_json(std::string_view bytes);

/// `value` points to a number, a date or a time, as a column of that type holds it.
std::string as_json(data_type type, const void* value);

/// Writes one array of strings on each line, with each string as as_json() writes it.
void encode_as_json_arrays(const record_block& records, printed_text& out);

} // namespace millrace::detail
