#pragma once

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/table.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/executor.hpp>

namespace millrace {

// Arrow's C stream interface, without a copy. The receiver must release the stream and each array
// and schema that it takes. That works on any thread, in any order, and after the context has gone.
// Both functions throw usage_error if a column's name holds a NUL, which Arrow would cut short.

[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(const table& whole);

/// Reads the first batch now, for its schema, and throws what that throws. The others are read by
/// get_next, which blocks, so neither is for use on a worker. After `on` has gone, get_next fails.
[[nodiscard]] MILLRACE_API ArrowArrayStream to_arrow(executor& on, async_generator<batch> batches);

} // namespace millrace
