#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// The row of `records` that is the header: the first, unless what stands above another row is
/// certainly a title. Where that is likely but not certain, throws a parse_error that suggests skip_rows.
std::size_t find_header_row(sample& records);

/// Whether a cell reads as a number, a date or a truth value.
bool looks_typed(cell_text cell, const sample& records);

/// Whether the first row is all names, with a column of numbers or dates under one of them.
bool has_names_above_values(sample& records);

} // namespace millrace::detail
