#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Returns the format that reads JSON Lines, and also a top-level array of objects, or objects that each span several
/// lines.
const table_format& jsonl_format() noexcept;

} // namespace millrace::detail
