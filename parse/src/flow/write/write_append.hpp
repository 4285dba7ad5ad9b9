#pragma once

#include "formats/encoder.hpp"

#include <millrace/io/detail/output.hpp>

// What a writer must know of a file that holds text already, before it adds rows.
namespace millrace::detail {

/// What ends the first line that is not blank, or LF. A CR alone counts only with `may_be_cr`.
task<std::string> existing_line_end(const output& to, bool may_be_cr);

/// Whether the file has a record. Throws parse_error if the encoder's rows cannot follow it, or
/// if the file stops inside quotes, where they would become part of its last field.
task<bool> check_existing_rows(const output& to, const encoder& rows, const reporter& report);

} // namespace millrace::detail
