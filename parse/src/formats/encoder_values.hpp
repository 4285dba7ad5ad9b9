#pragma once

#include "values/print/printed_text.hpp"

#include <millrace/parse/read/blocks.hpp>

namespace millrace::detail {

/// One array of strings a line, each as as_json() spells it.
void encode_as_json_arrays(const record_block& records, bool is_utf8, printed_text& out);

} // namespace millrace::detail
