#pragma once

#include "formats/jsonl/row_writer.hpp"

namespace millrace::detail {

/// Returns advice on the options with which a streaming reader would accept a misfit that needs a wider table.
std::string advise_json_schema(const row_writer::misfit& found, const json_parser& parsed,
                               const json_decoding& decoding, const reporter& report);

} // namespace millrace::detail
