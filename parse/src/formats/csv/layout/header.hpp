#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

inline constexpr std::string_view schema_as_width_source = "the schema";

/// The names of a table's fields, and where they come from.
struct table_header {
    std::vector<std::string> names;
    /// The header's row in the sample, and its text. Unset if the first row is data.
    std::optional<std::size_t> row;
    std::string raw;
    std::vector<bool> looks_like_value; ///< For each of its fields.
    place start;                        ///< Of the header, or else of the first row.
    std::uint64_t data_offset = 0;      ///< Where the header ends.
    /// What says how many fields a row has, as in "the header on line 3".
    std::string width_source;
    bool is_plain = false; ///< It is the first row, with a cell for each column and no more.
    std::vector<std::string> notices;

    [[nodiscard]] std::size_t first_data_row() const noexcept { return row ? *row + 1 : 0; }
};

/// Finds the header in a sample that has a record, and names the fields. Throws parse_error.
table_header read_header(sample& records, const table_options& options);

/// Asks whether it is a row of data.
std::string doubt_about_header(const table_header& header, const reporter& report);

/// Whether the options leave nothing to find out beyond the header and the first row, so that a slow
/// stream need not be waited for.
bool first_rows_settle_plan(sample& records, const table_options& options);

} // namespace millrace::detail
