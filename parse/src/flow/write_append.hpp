#pragma once

#include "formats/encoder.hpp"

#include <millrace/io/detail/output.hpp>

// What a writer must know of a file that holds text already, before it adds rows.
namespace millrace::detail {

task<bool> first_line_ends_in_crlf(const output& to);

/// Whether the file has a record. Throws parse_error if the encoder's rows cannot follow it, or
/// if the file stops inside quotes, where they would become part of its last field.
task<bool> check_existing_rows(const output& to, const encoder& rows, const reporter& report);

} // namespace millrace::detail
