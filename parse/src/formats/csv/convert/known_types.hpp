#pragma once

#include "formats/csv/convert/infer.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// As table_format::widen. Whole numbers join floats, dates join local timestamps, and text holds anything.
bool widen_column(column_shape& known, const column_shape& seen);

struct settled_column {
    column_shape found; ///< What its own sample needs.
    std::string notice;
};

/// Gives a column its type and spelling, from its own sample and from what earlier inputs or passes know
/// of it. It gets their type, and keeps its own spelling where it needs that.
settled_column settle_column(sample_rows from, const std::string& name, const plan_request& request,
                             column_plan& column);

} // namespace millrace::detail
