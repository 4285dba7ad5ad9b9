#pragma once

#include "formats/csv/layout/notes.hpp"
#include "formats/csv/layout/search.hpp"
#include "formats/layout.hpp"

namespace millrace::detail {

/// The result of the layout search, together with the comments that stand above the searched text.
struct layout_finding : layout_result {
    leading_notes notes;
    std::optional<sample> names = {}; ///< The header, if it stands in a comment.

    /// Throws parse_error if the header is broken, or if the table could start at either of two rows.
    void refuse_faults(const text_prefix& window);

    /// Returns notices about what was skipped or assumed. `guesses_header` means that no option said whether there is a
    /// header.
    std::vector<std::string> notices(bool guesses_header);

    /// `first_line` is the line number of the header or, without a header, of the first row.
    [[nodiscard]] input_layout to_layout(const table_options& options, std::uint64_t first_line) const;
};

/// Searches the text below the leading comments, and decides whether those lines really are comments and whether one of
/// them names the columns. `notes` were read from the window, continuing from the `skipped` notes.
layout_finding search_under_notes(const text_prefix& window, leading_notes notes, const leading_notes& skipped,
                                  layout_query query);

} // namespace millrace::detail
