#pragma once

#include "formats/csv/convert/row_chooser.hpp"
#include "formats/csv/layout/header.hpp"

namespace millrace::detail {

struct planned_table {
    table_plan plan;
    row_rules shape;
    /// Any input with the same header has the same form, and each column has shown its type.
    bool header_says_all = false;
    /// A column of a given type may prove its spelling, which takes a whole sample.
    bool wants_more_rows = false;
    std::vector<column_shape> findings;
    std::vector<std::string> notices;
};

/// Selects the columns, and gives each its type from the rows from `first_row` on. Without a record in
/// the input, `header` is null.
planned_table plan_table(sample& records, const table_header* header, std::size_t first_row,
                         const plan_request& request);

} // namespace millrace::detail
