#pragma once

#include "flow/read/column_notes.hpp"
#include "formats/format.hpp"

#include <map>

namespace millrace::detail {

/// What the inputs and passes so far have shown of a table. A scan_plan consists of this and the options that it came
/// from.
struct known_columns {
    table_shape table;
    const table_format* format = nullptr; ///< Null until an input has had any text.
    reporter first_input;
    std::optional<input_layout> layout;
    /// Maps an input's name and index to the evidence that sampling the input would not give again, stored as `own`.
    /// Only the columns whose format that evidence could decide are kept.
    std::map<std::pair<std::string, std::size_t>, table_shape> inputs;
    bool covers_rows = false; ///< A pass has read the rows, and not just the samples.
    column_notes notes;

    /// Throws usage_error unless an input of that format can join the others.
    void require_format(const table_format& other, const reporter& report) const;

    /// Adds the notices about `columns`, which are `table` or stand in for it.
    void tell(const table_shape& columns, const value_syntax& syntax, notice_pool& notices) const;

    /// Returns null if nothing was kept. A saved plan does not know the inputs' indices, and has npos for each.
    [[nodiscard]] const table_shape* evidence_of_input(const std::string& name, std::size_t index) const;
};

} // namespace millrace::detail
