#pragma once

#include "formats/csv/scan/indexed_text.hpp"
#include "formats/csv/scan/text_rules.hpp"

namespace millrace::detail {

/// The records at the end of a text that look like totals or remarks, and not like rows of the table.
struct footer_run {
    std::size_t records = 0; ///< Blank records do not count.
    std::size_t first_entry = 0;
};

/// Looks at a bounded number of records, back from the end of the first `entries` entries.
footer_run find_footer(const indexed_text& text, std::size_t entries, const csv_grammar& grammar,
                       const table_outline& table);

} // namespace millrace::detail
