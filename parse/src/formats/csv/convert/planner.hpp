#pragma once

#include "formats/csv/convert/row_chooser.hpp"
#include "formats/csv/layout/header.hpp"

namespace millrace::detail {

struct planned_table {
    table_plan plan;
    row_rules shape;
    /// Whether any input with the same header has the same layout.
    bool header_says_all = false;
    /// A column of a given type may still have to prove its format, which takes a whole sample.
    bool wants_more_rows = false;
    /// More rows would give the same plan and notices, unless one of them changes a column's rule.
    bool is_settled = false;
    std::vector<std::string> notices;
    std::vector<std::string> column_notices; ///< As in planner.
};

/// Selects the columns, and gathers their evidence from the rows from `first_row` on. Without a record in
/// the input, `header` is null.
planned_table plan_table(sample& records, const table_header* header, std::size_t first_row,
                         const plan_request& request);

/// Changes a plan from plan_table() to use the rules in `columns`. A column that `columns` lacks is left out.
void set_rules(table_plan& plan, std::shared_ptr<const table_shape> columns, typing_mode mode);

} // namespace millrace::detail
