#pragma once

#include <millrace/parse/table/schema.hpp>

// Single values as the writers spell them, for the reports of the command.
namespace millrace::detail {

/// Control characters are escaped, so the result is safe on a terminal too.
/// A byte that is not UTF-8 becomes text such as \xE9.
MILLRACE_API std::string as_json(std::string_view bytes);

/// `value` points to a number, a date or a time, as a column of that type holds it.
MILLRACE_API std::string as_json(data_type type, const void* value);

} // namespace millrace::detail
