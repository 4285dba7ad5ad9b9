#pragma once

#include "values/print/printed_text.hpp"

#include <millrace/parse/table/schema.hpp>

#include <span>

namespace millrace::detail {

/// Each number, date or time is printed in a slot of its own, with a free byte on either side for quotes.
inline constexpr std::size_t slot_bytes = 48;

/// Prints as many `values` as there are cells. The type must have a fixed width, and not be bool. Returns whether all
/// values were finite. Other values are printed as NaN, inf and -inf.
bool print_values(data_type type, const void* values, std::span<printed_cell> cells, printed_text& text);

/// Puts quotes around a cell that print_values made.
inline void quote_in_slot(printed_cell& cell, char* text) noexcept {
    text[--cell.at] = '"';
    cell.size += 2;
    text[cell.at + cell.size - 1] = '"';
}

/// Prints the value at `index`, and returns the end of the text. This is the reference for the kernels.
///
/// A float has the fewest digits that read back exactly, and has Python's format: with an exponent under 1e-4 and from
/// 1e16, and otherwise with at least ".0".
char* print_value(data_type type, const void* values, std::size_t index, char* out);

} // namespace millrace::detail
