#pragma once

#include <millrace/io/source.hpp>
#include <millrace/parse/read/options.hpp>
#include <millrace/parse/table/table.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

/// Typed rows in file order, in bounded memory. A table with a header and no rows gives one empty batch.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: batches may outlive the generator. Dropping it half-way stops the reading.
/// Cancel:   stops the reading, and waits until it has stopped.
/// Throws:   io_error or parse_error, after every row before the fault has been delivered. A late
///           value that does not fit its inferred type is such a fault. Also usage_error, cancelled.
MILLRACE_API async_generator<batch> read_batches(source from, table_options options = {});

/// The whole table. If a late value does not fit its inferred type, and the source can be read
/// again, the whole column is widened and a notice says so. Otherwise as read_batches.
MILLRACE_API task<table> read_table(source from, table_options options = {});

} // namespace millrace
