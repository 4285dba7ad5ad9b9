#pragma once

#include <millrace/io/source.hpp>
#include <millrace/parse/read/options.hpp>
#include <millrace/parse/table/table.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace {

/// Typed rows in file order, in bounded memory. A table with a header and no rows gives one empty batch.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: batches may outlive the generator. Dropping the generator half-way stops the read.
/// Cancel:   stops the read, and waits until it has stopped.
/// Throws:   io_error or parse_error, after every row before the fault has been delivered. A late value that needs a
///           wider column is such a fault, unless allow_schema_change is set. Also usage_error, cancelled.
MILLRACE_API async_generator<batch> read_batches(source from, table_options options = {});

/// Reads the whole table. A late value that needs a wider type widens its whole column, and a notice says so. Integers
/// become floats, and dates become timestamps, in memory. Any other change needs a source that can be read again. In
/// other respects this behaves as read_batches does.
MILLRACE_API task<table> read_table(source from, table_options options = {});

/// Reads every row, keeps none, and returns the plan that was inferred. The options may name columns that the source
/// lacks, since its plan may be merged with others.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the plan borrows nothing.
/// Cancel:   stops the read, and waits until it has stopped.
/// Throws:   io_error, parse_error, usage_error, cancelled.
MILLRACE_API task<scan_plan> inspect(source from, table_options options = {});

} // namespace millrace
