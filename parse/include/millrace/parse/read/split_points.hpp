#pragma once

#include <millrace/io/source.hpp>
#include <millrace/parse/read/options.hpp>

namespace millrace {

/// Cuts an input into `parts` of about equal size, which other threads, processes or machines can
/// read through the byte_range option. Gives `parts + 1` points, from the start to the end. Each
/// other point is the start of a record, or the end; a part may be empty.
///
/// Pass the options that the readers will use. For read_records, turn `trim` off.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Cancel:   stops the read.
/// Throws:   usage_error for a stream, compressed input or an encoding with shift states; as read_records.
MILLRACE_API task<std::vector<split_point>> split_points(source from, std::size_t parts, table_options options = {});

} // namespace millrace
