#pragma once

#include "formats/jsonl/sinks.hpp"

namespace millrace::detail {

/// The fast path. It reads the object at `start` straight into the columns as row number `row`, in one pass,
/// expecting each key where it stood before. It returns the object's end, or null at anything that is wrong,
/// does not fit or is rare: the row must then be truncated, and is the row_writer's. So it words no error
/// and widens nothing, and what it takes it reads as the row_writer would.
///
/// The text is padded, and ends with a NUL.
using row_walker = const char*(sink_tree& sinks, const char* start, std::size_t row);

/// Without kernels it takes no row.
row_walker& active_row_walker() noexcept;

} // namespace millrace::detail
