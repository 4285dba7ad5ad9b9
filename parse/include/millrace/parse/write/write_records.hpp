#pragma once

#include <millrace/io/sink.hpp>
#include <millrace/parse/read/blocks.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

/// Writes each record of read_records as one JSON array of strings on a line. A byte that is not UTF-8 becomes text
/// such as \xE9.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the task owns the sink and the generator, and closes both.
/// Cancel:   as write_batches: a file stays as it was.
/// Throws:   io_error, cancelled, and whatever the generator throws.
MILLRACE_API task<void> write_records(sink to, async_generator<record_block> blocks);

} // namespace millrace
