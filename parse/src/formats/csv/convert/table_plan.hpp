#pragma once

#include "formats/csv/convert/cell.hpp"
#include "formats/csv/scan/block.hpp"
#include "infer/shape_policy.hpp"
#include "values/kernels/column_kernel.hpp"
#include "values/values.hpp"

#include <millrace/parse/read/options.hpp>

#include <memory>

namespace millrace::detail {

struct column_plan : value_rule {
    std::uint32_t field = 0;
    const column_shape* shape = nullptr; ///< In `evidence_of_columns`.
    bool required = false;
    std::vector<std::string> required_paths; ///< Paths inside a list or struct, without the column's name.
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
    bool between_semicolons = false;
    std::shared_ptr<const table_shape> evidence_of_columns;
    typing_mode mode;

    [[nodiscard]] column_terms terms_of(const column_shape& column) const noexcept {
        return {syntax, column.given, column.given_format, between_semicolons, column.point_is_shown};
    }
};

} // namespace millrace::detail
