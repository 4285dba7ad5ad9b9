#pragma once

#include "formats/csv/convert/cell.hpp"
#include "formats/csv/scan/block.hpp"
#include "values/kernels/column_kernel.hpp"
#include "values/values.hpp"

#include <millrace/parse/read/options.hpp>

#include <memory>

namespace millrace::detail {

struct column_plan : value_rule {
    std::uint32_t field = 0;
    /// Whether "" is null, in a column that is not text: its type was given, or its values are quoted.
    bool quoted_empty_is_null = true;
    bool required = false;
    std::vector<std::string> required_paths; ///< Within a list or struct, as they go on after the column's name.
};

/// All that is needed to convert any block of one table.
struct table_plan {
    std::shared_ptr<const schema> described = std::make_shared<const schema>();
    std::vector<column_plan> columns;
    std::size_t width = 0; ///< The fields of a row, selected or not.
    value_syntax syntax;
    bool ragged = false;
    bool refuses_unknown_keys = false; ///< In the cells that hold JSON.
    on_error policy = on_error::fail;
    /// The input can be read again, so a misfit in an inferred column is a reason to widen, not a fault.
    bool widens = false;
    bool shares_marks = true; ///< The number marks that this input proves hold for the whole source.
};

} // namespace millrace::detail
