#pragma once

#include "formats/csv/layout/notes.hpp"
#include "formats/csv/layout/search.hpp"
#include "formats/layout.hpp"

namespace millrace::detail {

/// The result of the search, with the comments above the text that it has read.
struct layout_finding : layout_result {
    leading_notes notes;
    std::optional<sample> names = {}; ///< The header, if it stands in a comment.

    /// Throws parse_error if the header is broken, or if the table could start at either of two rows.
    void refuse_faults(const text_prefix& window);

    /// What was skipped or assumed. With `guesses_header`, no option said whether there is one.
    std::vector<std::string> notices(bool guesses_header);

    /// `first_line` is that of the header or of the first row.
    [[nodiscard]] input_layout to_layout(const table_options& options, std::uint64_t first_line) const;
};

/// Searches the text under its comments, and decides whether they are comments and whether one names the columns.
/// `notes` have been read from the window, on top of the `skipped` ones.
layout_finding search_under_notes(const text_prefix& window, leading_notes notes, const leading_notes& skipped,
                                  layout_query query);

} // namespace millrace::detail
