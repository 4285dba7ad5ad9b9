#pragma once

#include "formats/csv/infer.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// As table_format::widen. Whole numbers join floats, dates join local timestamps, and text holds anything.
bool widen_column(column_shape& known, const column_shape& seen);

/// For a column that has been inferred from its own sample: gives what that sample needs. If earlier
/// inputs or passes know the column, it gets their type, and keeps its own spelling where it needs that.
column_shape adopt_known_type(sample_rows from, const std::string& name, const plan_request& request,
                              column_plan& column);

} // namespace millrace::detail
