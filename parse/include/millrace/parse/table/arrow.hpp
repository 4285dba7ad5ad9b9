#pragma once

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/table.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/executor.hpp>

namespace millrace {

// Arrow's C stream interface, without a copy. The receiver must release the stream and each array
// and schema that it takes. That works on any thread, in any order, and after the context has gone.
// These functions throw usage_error if a column's name holds a NUL, which Arrow would cut short.

[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(const table& whole);

/// The same with each string as a string view, which is how Polars holds them. The workers make the views together,
/// at 16 bytes a row, and no long string is copied.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the task owns its copy of the table.
/// Cancel:   frees what has been made.
/// Throws:   usage_error, cancelled.
MILLRACE_API task<ArrowArrayStream> to_arrow_views(table whole);

/// Reads the first batch now, for its schema, and throws what that throws. The others are read by
/// get_next, which blocks, so neither is for use on a worker. After `on` has gone, get_next fails.
[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(executor& on, async_generator<batch> batches);

} // namespace millrace
