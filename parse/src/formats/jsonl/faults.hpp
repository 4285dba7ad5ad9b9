#pragma once

#include "formats/jsonl/records.hpp"
#include "formats/jsonl/row_writer.hpp"

namespace millrace::detail {

/// Returns an error for a misfit in the row that `parsed` holds: where it is, what is wrong, and how to read it.
parse_error explain_json_misfit(const row_writer::misfit& found, const json_parser& parsed, record_cursor& records,
                                const json_decoding& decoding, const reporter& report);

} // namespace millrace::detail
