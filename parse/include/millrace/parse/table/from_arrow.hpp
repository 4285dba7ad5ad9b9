#pragma once

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/batch.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

/// The rows of an Arrow stream, checked and copied into batches of about a megabyte. A stream with no rows
/// gives one empty batch. The generator owns the stream at once, and `stream` is marked as released.
/// docs/writing.md lists the types.
///
/// Resumes:  on any worker of the awaiting task's executor. The stream is called on the threads of run_blocking.
/// Lifetime: the stream is released at its end, or else with the generator. Batches may outlive both.
/// Cancel:   waits for a call of the stream that has begun.
/// Throws:   io_error if the stream fails; usage_error for a type or a value that no column holds; cancelled.
MILLRACE_API async_generator<batch> from_arrow(ArrowArrayStream* stream);
inline async_generator<batch> from_arrow(ArrowArrayStream& stream) { return from_arrow(&stream); }
inline async_generator<batch> from_arrow(ArrowArrayStream&& stream) { return from_arrow(&stream); }

} // namespace millrace
