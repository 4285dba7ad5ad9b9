#pragma once

#include "formats/csv/sample.hpp"

namespace millrace::detail {

struct planned_table {
    table_plan plan;
    std::optional<std::uint64_t> data_offset; ///< Where the header ends, if there is one.
    std::vector<std::string> notices;
};

/// Finds the header, names and selects the columns, and gives each its type.
planned_table plan_table(sample& records, const table_options& options);

/// Whether the options leave nothing to find out beyond the first record, so that a slow stream
/// need not be waited for.
bool first_record_settles_plan(sample& records, const table_options& options);

} // namespace millrace::detail
