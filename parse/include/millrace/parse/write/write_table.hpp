#pragma once

#include <millrace/io/sink.hpp>
#include <millrace/parse/table/table.hpp>
#include <millrace/parse/write/options.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

/// Writes batches of one schema as CSV or JSON Lines. Background jobs encode and compress them, in bounded
/// memory: a slow sink holds the generator back. A file appears whole, or stays as it was.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the generator has been closed when the task resumes, and a stream is no longer written to.
/// Cancel:   stops the generator and the writing, and waits until both have stopped.
/// Throws:   io_error; what the generator threw, once a pipe or a stream has had the rows before it; usage_error
///           for bad options or a batch of another schema; parse_error if `append` meets other columns; cancelled.
MILLRACE_API task<void> write_batches(sink to, async_generator<batch> batches, write_options options = {});

/// These work as write_batches does, for rows that are already in memory.
MILLRACE_API task<void> write_table(sink to, table whole, write_options options = {});
MILLRACE_API task<void> write_table(sink to, batch rows, write_options options = {});

} // namespace millrace
