#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/syntax.hpp"

namespace millrace::detail {

/// A first line that is longer than this is assumed to end with LF.
inline constexpr std::size_t most_json_start_bytes = std::size_t{64} << 10U;

/// Skips what the options say, and finds the layout by parsing the first value, unless `given` has the layout. Returns
/// nothing if a look failed.
std::optional<json_syntax> find_json_syntax(const table_options& options, const reporter& report, preview& start,
                                            const input_layout* given = nullptr);

/// Returns what find_json_syntax() found as a layout that can be given to a later read.
input_layout layout_of_json(const json_syntax& syntax, const table_options& options);

/// Returns whether the first line that is not skipped or blank starts an object or an array. Returns nothing if a look
/// failed.
std::optional<bool> starts_as_json(const table_options& options, preview& start);

} // namespace millrace::detail
