#pragma once

#include "formats/csv/convert/table_plan.hpp"
#include "formats/logs/logfmt.hpp"
#include "formats/logs/pattern.hpp"

namespace millrace::detail {

/// All that is needed to convert any block of one log.
struct log_table {
    /// Its `width` is the number of cells in a row, and each column's `field` comes from line_cells::field_of.
    table_plan plan;
    /// How the cells are read: they are those of a plain_copy.
    csv_grammar cell_grammar;
    bool keeps_empty_rows = false;

    /// Null for logfmt. The remaining members apply only to logfmt.
    std::shared_ptr<const line_pattern> pattern;

    enum class other_keys : std::uint8_t { are_columns, are_passed_over, are_refused };

    logfmt_keys keys; ///< They point into the names of plan.evidence_of_columns.
    other_keys others = other_keys::are_columns;
    std::size_t most_keys = 0;
    bool tells_absent_keys = false; ///< The batches get column_layout::present.
};

/// The message for a log that has more than `most_keys` keys.
std::string about_too_many_keys(std::size_t most_keys, const reporter& report);

} // namespace millrace::detail
