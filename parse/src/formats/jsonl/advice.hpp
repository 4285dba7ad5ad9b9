#pragma once

#include "formats/jsonl/row_writer.hpp"

namespace millrace::detail {

/// The options under which a reader that cannot go back takes a misfit that would have widened the table.
std::string advise_json_schema(const row_writer::misfit& found, const json_parser& parsed,
                               const json_decoding& decoding, const reporter& report);

} // namespace millrace::detail
