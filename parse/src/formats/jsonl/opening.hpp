#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/syntax.hpp"

namespace millrace::detail {

/// A first line that is longer is taken to end with LF.
inline constexpr std::size_t most_json_start_bytes = std::size_t{64} << 10U;

/// Skips what the options say, and finds the layout from the first record. Nothing after a look that failed.
std::optional<json_syntax> find_json_syntax(const table_options& options, const reporter& report, preview& start);

/// What the first line that is not skipped or blank is.
enum class json_start : std::uint8_t {
    none,
    object,
    other_layout, ///< The start of an array of objects, or of an object that spans lines.
};

/// Nothing after a look that failed.
std::optional<json_start> find_json_start(const table_options& options, preview& start);

} // namespace millrace::detail
