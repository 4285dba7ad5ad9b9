#pragma once

#include "formats/csv/layout/sample.hpp"

#include <span>

namespace millrace::detail {

/// The rows of a sample that say something about types.
struct sample_rows {
    sample& records;
    std::span<const std::size_t> rows;

    /// The cell of a row of `records`. Valid until the next call.
    [[nodiscard]] cell_text value(std::size_t row, const column_plan& column) const {
        return as_value(records.cell(row, column.field), records.grammar(), records.syntax(),
                        column.quoted_empty_is_null);
    }
};

/// The first values of a column that are not null, cut to a length that no number or date exceeds.
struct sampled_values {
    static constexpr std::size_t a_few = 200;

    sampled_values(sample_rows from, const column_plan& column, std::size_t most = a_few);

    std::vector<std::string> texts;
    std::vector<std::size_t> rows;
};

/// Whether the column's rule reads every sampled value.
bool reads_all(sample_rows from, const column_plan& column);

/// Widens the column's rule for the sampled values, as for later rows of one file. Says whether that is more than text.
bool widen_for_sample(sample_rows from, column_plan& column);

/// Sets the narrowest type that holds every sampled value of the column without loss: bool, int64,
/// float64, date, timestamp, or else string. The spellings are tried in this order: the column's own
/// format and no other; the table's format; plain numbers and ISO 8601; one that the values prove.
void infer_type(sample_rows from, column_plan& column);

/// For a column whose type is given: takes the table's format unless the values are ISO 8601, or a
/// spelling that they prove. A timestamp becomes UTC if they all have an offset.
void choose_spelling(sample_rows from, column_plan& column);

/// After choose_spelling() on the first few rows: whether more of them could change the choice.
bool doubts_spelling(sample_rows from, const column_plan& column);

/// A notice for a column that has proven its spelling, or that other options would read better.
/// Empty if there is none.
std::string notice_for(sample_rows from, const column_plan& column, std::string_view name);

} // namespace millrace::detail
