#pragma once

#include <millrace/parse/table/table.hpp>

#include <string>

// The first rows of a table, for a person to look at. A null shows as null, and text that could be taken for a null, or
// that starts or ends with a blank, is in quotes. Whatever is left out is counted in a last line.
namespace millrace {

struct display_options {
    std::size_t rows = 10;
    /// The most columns of a terminal that a line may take, or zero for no limit. To fit, long text is cut first, and
    /// then the last columns are left out. A number, a date or a time is never cut.
    std::size_t width = 0;
};

/// Aligned lines of the names, the types and the rows, each with its line end. Control characters are escaped.
MILLRACE_API std::string display_as_text(const table& rows, display_options options = {});

/// Shows the same rows as an HTML table. Users' text is escaped, so it cannot become markup.
MILLRACE_API std::string display_as_html(const table& rows, display_options options = {});

} // namespace millrace
