#pragma once

#include "text/messages.hpp"

#include <millrace/parse/read/options.hpp>

#include <span>

namespace millrace::detail {

/// The only columns that the input may have, under unknown_columns::fail. Empty if any column is allowed.
std::vector<std::string> allowed_columns(const table_options& options);

/// Checks the names in an input's header, which starts at `where`. Throws parse_error for a column that is not
/// allowed, and for the absence of a column that a struct's member needs.
void check_column_names(const schema& header, const table_options& options, place where, const reporter& report);

/// What to say of a column or key that unknown_columns::fail refuses. `noun` is one of those two words.
std::string about_unknown(std::string_view noun, std::string_view name, const reporter& report);

} // namespace millrace::detail
