#pragma once

#include "formats/encoder.hpp"

#include <millrace/io/detail/output.hpp>

// These functions find what a writer must know about a file that holds text already, before it adds rows.
namespace millrace::detail {

/// Returns the line end of the first line that is not blank, or LF. A CR alone counts only with `may_be_cr`.
task<std::string> existing_line_end(const existing_text& old, bool may_be_cr);

/// Returns whether the file has a record. Throws parse_error if the encoder's rows cannot follow it, or if the file
/// stops inside quotes, where they would become part of its last field.
task<bool> check_existing_rows(const existing_text& old, const encoder& rows, const reporter& report);

/// Returns the decimal mark with which the new `columns` read back beside the old rows of a delimited file. The mark is
/// the one in `options`, or the file's own if `may_choose`. Throws parse_error if the file has a number or a time in a
/// format that cannot be written, or is not in UTF-8.
task<char> existing_decimal_mark(const existing_text& old, const encoder& rows, const schema& columns,
                                 const write_options& options, bool may_choose, const reporter& report);

} // namespace millrace::detail
