#pragma once

#include <millrace/io/source.hpp>
#include <millrace/parse/parse_error.hpp>
#include <millrace/parse/read/blocks.hpp>
#include <millrace/parse/read/options.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

// Both readers give blocks in file order, while other workers read and split ahead. For next():
//
// Resumes:  on any worker of the awaiting task's context.
// Lifetime: blocks may outlive the generator. Dropping the generator half-way stops the read.
// Cancel:   takes nothing: the next call continues where the cancelled call was. The reader is closed for good only if
//           the source is your own stream or range reader and the whole awaiting task is cancelled.
// Throws:   io_error or parse_error, after everything before the fault has been delivered;
//           usage_error for options that contradict each other; cancelled.

/// LF, CRLF and CR all end a line. Quotes and delimiters mean nothing here.
MILLRACE_API async_generator<line_block> read_lines(source from, read_options options = {});

/// Raw records: no header, no trimming, and any number of fields. Empty lines are skipped.
MILLRACE_API async_generator<record_block> read_records(source from, read_options options = {});

} // namespace millrace
