#pragma once

#include <millrace/io/sink.hpp>
#include <millrace/parse/read/blocks.hpp>
#include <millrace/parse/table/schema.hpp>
#include <millrace/runtime/async_generator.hpp>

// What the command prints besides tables, as the writers spell it.
namespace millrace::detail {

/// Control characters are escaped, so the result is safe on a terminal too.
/// A byte that is not UTF-8 becomes text such as \xE9.
MILLRACE_API std::string as_json(std::string_view bytes);

/// `value` points to a number, a date or a time, as a column of that type holds it.
MILLRACE_API std::string as_json(data_type type, const void* value);

/// One JSON array of strings a line. Otherwise as write_batches.
MILLRACE_API task<void> write_records(sink to, async_generator<record_block> blocks, bool is_utf8);

} // namespace millrace::detail
