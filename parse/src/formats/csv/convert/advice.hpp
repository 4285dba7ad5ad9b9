#pragma once

#include "formats/csv/convert/table_plan.hpp"

namespace millrace::detail {

/// Makes the error for a cell that does not fit column number `column`.
parse_error bad_value(const table_plan& plan, std::size_t column, cell_text cell, place where, const reporter& report);

} // namespace millrace::detail
