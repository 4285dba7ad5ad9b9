#pragma once

#include <millrace/io/sink.hpp>
#include <millrace/parse/read/blocks.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace::detail {

/// One JSON array of strings a line. Otherwise as write_batches.
MILLRACE_API task<void> write_records(sink to, async_generator<record_block> blocks, bool is_utf8);

} // namespace millrace::detail
