#pragma once

#include "formats/jsonl/sinks.hpp"

namespace millrace::detail {

/// This is the fast path. A walker reads the object at `start` straight into the columns as row number `row`, in one
/// pass, expecting each key where it was before. It returns the object's end, or null at anything that is wrong, does
/// not fit or is rare. The row must then be truncated and given to row_writer. So a walker words no error and widens no
/// column, and it reads each row that it accepts exactly as row_writer would.
///
/// The text must be padded, and end with a NUL.
using row_walker = const char*(sink_tree& sinks, const char* start, std::size_t row);

/// If kernels are off, the returned walker gives up on every row.
row_walker& active_row_walker() noexcept;

} // namespace millrace::detail
