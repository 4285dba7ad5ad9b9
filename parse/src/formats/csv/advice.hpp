#pragma once

#include "formats/csv/table_plan.hpp"

#include <span>

namespace millrace::detail {

/// What it would take to read all of `values` as numbers or as dates, as a clause such as
/// "if the comma is a decimal mark, set decimal to ','". Empty if nothing would. Where two readings
/// fit, it gives both: nothing is guessed.
std::string spelling_advice(std::span<const std::string> values, const value_syntax& syntax, const reporter& report);

/// What to say of a cell that does not fit column number `column`.
parse_error bad_value(const table_plan& plan, std::size_t column, cell_text cell, place where, const reporter& report);

/// What to say of a row with `count` fields.
parse_error bad_field_count(const table_plan& plan, std::size_t count, std::string_view raw, place where,
                            const reporter& report);

} // namespace millrace::detail
