#pragma once

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/table.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/executor.hpp>

namespace millrace {

// Exports a table through Arrow's C stream interface, without a copy. The receiver must release the stream and each
// array and schema that it takes. Releasing works on any thread, in any order, and after the context has gone. These
// functions throw usage_error if a column's name holds a NUL, which Arrow would cut short.

[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(const table& whole);

/// Exports a table as to_arrow does, but with each string as a string view, which is how Polars holds strings. The
/// workers make the views in parallel, at 16 bytes a row, and no long string is copied.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the task owns its copy of the table.
/// Cancel:   frees what has been made.
/// Throws:   usage_error, cancelled.
MILLRACE_API task<ArrowArrayStream> to_arrow_views(table whole);

/// Reads the first batch now, to learn the schema, and throws whatever that read throws. The stream's get_next reads
/// the other batches. Both calls block, so neither may be made on a worker. After `on` has gone, get_next fails.
[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(executor& on, async_generator<batch> batches);

} // namespace millrace
