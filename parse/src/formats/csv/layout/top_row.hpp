#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// How the top row relates to the rows below it.
enum class top_row : std::uint8_t {
    data,    ///< The row fits the types of the rows below.
    untold,  ///< No column has a type that could tell.
    numbers, ///< The row fits their types, but its numbers ascend as labels do.
    evident, ///< The row has words above values, or a run of years.
};

/// The rows from `begin` to `end` of a sample.
struct row_span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Returns `number` or `date` if nearly all of the first cells of the column are values, and otherwise `word` or
/// `missing`.
cell_kind kind_of_column(sample& records, row_span rows, std::size_t field, std::size_t least_percent = 80);

top_row judge_top_row(sample& records, std::size_t top, row_span rows);

/// Whether each comma of a row could as well stand inside one value, as in 2,5 or 1,200,000 or "Doe, Jane".
bool may_be_one_value(sample& records, std::size_t row);

/// Whether the rows are one cell wider than the row above them because they start with a name, as R writes them.
bool has_row_names(sample& records, row_span rows);

} // namespace millrace::detail
