#pragma once

#include "formats/encoder.hpp"

#include <millrace/parse/read/blocks.hpp>

namespace millrace::detail {

/// One object a line. Throws usage_error for an option that only CSV has.
std::unique_ptr<encoder> make_jsonl_encoder(const encoder_request& asked);

/// One array of strings a line.
void encode_as_json_arrays(const record_block& records, printed_text& out);

} // namespace millrace::detail
