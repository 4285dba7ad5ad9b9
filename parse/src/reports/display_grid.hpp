#pragma once

#include <millrace/parse/table/display.hpp>

namespace millrace::detail {

struct displayed_column {
    /// The name, the type and then the values, all safe on a terminal.
    std::vector<std::string> cells;
    bool is_number = false;
    bool may_be_cut = false; ///< Whether the column's values may be cut.
    std::size_t width = 0;   ///< Of its widest cell.
};

/// The cells of a table's first rows, fitted to a width.
struct display_grid {
    static constexpr std::size_t heading_rows = 2;
    static constexpr std::string_view gap = "  ";

    display_grid(const table& rows, display_options options);

    std::vector<displayed_column> columns;
    /// A line for the rows that are left out, and one for the columns.
    std::vector<std::string> notes;
};

} // namespace millrace::detail
