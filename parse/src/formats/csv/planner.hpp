#pragma once

#include "formats/csv/sample.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

struct planned_table {
    table_plan plan;
    std::optional<std::uint64_t> data_offset; ///< Where the header ends, if there is one.
    /// Any input with the same header has the same form, and each column has shown its type.
    bool header_says_all = false;
    std::vector<column_shape> findings;
    std::vector<std::string> notices;
};

/// Finds the header, names and selects the columns, and gives each its type.
planned_table plan_table(sample& records, const plan_request& request);

/// Whether the options leave nothing to find out beyond the first record, so that a slow stream
/// need not be waited for.
bool first_record_settles_plan(sample& records, const table_options& options);

} // namespace millrace::detail
