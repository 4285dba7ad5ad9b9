#pragma once

#include <millrace/parse/table/batch.hpp>

// Single values as the writers spell them, for the reports of the command.
namespace millrace::detail {

/// Control characters are escaped, so the result is safe on a terminal too. `text` is UTF-8.
MILLRACE_API std::string as_json(std::string_view text);

/// `value` points to a number, a date or a time, as a column of that type holds it.
MILLRACE_API std::string as_json(data_type type, const void* value);

/// One object a line.
MILLRACE_API std::string as_json_lines(const batch& rows);

} // namespace millrace::detail
