#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/syntax.hpp"

namespace millrace::detail {

/// Skips what the options say, and finds the layout from the first record. Nothing after a look that failed.
std::optional<json_syntax> find_json_syntax(const table_options& options, const reporter& report, preview& start);

/// Whether the first line that is not skipped or blank is a JSON object. Nothing after a look that failed.
std::optional<bool> starts_with_json_object(const table_options& options, preview& start);

} // namespace millrace::detail
