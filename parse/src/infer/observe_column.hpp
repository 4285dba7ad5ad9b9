#pragma once

#include "infer/shape.hpp"
#include "values/kernels/kernels.hpp"

#include <millrace/parse/table/column.hpp>

#include <functional>

namespace millrace::detail {

/// The cells of one column of a sample or a block, in any format whose values are text.
class column_cells {
public:
    [[nodiscard]] virtual std::size_t size() const noexcept = 0;

    /// Returns the cell's text as a number or date parser would see it, or nothing for a null. The view is valid until
    /// the next call.
    [[nodiscard]] virtual std::optional<std::string_view> value(std::size_t row) = 0;

    /// Returns up to a tile of rows as they are written, or nothing if one of them lacks this column. The tile is valid
    /// until the next call.
    [[nodiscard]] virtual std::optional<cells> tile(std::size_t first, std::size_t count) = 0;

protected:
    ~column_cells() = default;
};

/// Returns the evidence of all the cells. If the type is given and the cells contradict each other, the result is the
/// evidence for the format that fits the most cells.
evidence observe_sample(column_cells& cells, const column_terms& terms);

/// Adds the cells to `column.own` one by one, and calls `on_change(row, evidence)` for each that adds something.
/// It stops once the rows up to `needed_rows` are done and the column's watch allows that. Returns the evidence.
evidence observe_block(column_cells& cells, const column_shape& column, const column_terms& terms,
                       std::size_t needed_rows, const std::function<void(std::size_t, const evidence&)>& on_change);

/// Returns what the converted values of a column add to `known`, beyond the fact that they fit their type: that an
/// integer is negative or too large for a float, or that a time is outside the range of timestamp(ns). A kernel reports
/// none of these facts.
std::optional<column_shape> observe_values(const column& values, const column_shape& known);

} // namespace millrace::detail
