#pragma once

#include "formats/csv/layout/top_row.hpp"

namespace millrace::detail {

/// What the options have fixed before the search for a frame starts.
struct frame_request {
    header_option header;
    std::optional<bool> has_row_names;
    bool may_skip_title = true;
    bool ragged = false;
    std::size_t listed_columns = 0; ///< The width of a table that is known to have no header, or zero.
    std::uint64_t skip_after_header = 0;
    std::vector<std::string> names; ///< The columns that the options name.
    std::string note_mark;
};

/// One candidate for where the table stands among the rows of a sample, and how well the rows fit.
struct frame {
    std::size_t top = 0; ///< The header, or else the first row of data.
    top_row top_is = top_row::untold;
    bool has_header = true;
    bool has_row_names = false;
    bool has_given_names = false; ///< The header has every name that the options use.
    table_outline table = {};
    std::size_t labels = 0; ///< The rows of words between the header and the values.
    std::size_t footer = 0;
    // These count the rows between the header and the footer.
    std::size_t fitting = 0;
    std::size_t too_short = 0;
    std::size_t broken = 0;  ///< Too long, or badly quoted.
    std::size_t unnamed = 0; ///< Rows that fit, with a value past the header's last name.

    [[nodiscard]] bool is_named() const noexcept {
        return has_header && (top_is == top_row::evident || has_given_names);
    }
    [[nodiscard]] std::size_t misfits() const noexcept { return too_short + broken; }
    [[nodiscard]] bool reads_most() const noexcept { return fitting - unnamed >= misfits() + unnamed && fitting != 0; }
};

struct framing {
    frame chosen;
    /// A frame that fits better, but drops rows that may be data. It is offered as advice, and never used unasked.
    std::optional<frame> rival;
    bool is_ambiguous = false; ///< Using `chosen` could go wrong in silence, or reject most rows.
};

/// The sample must have a row.
framing find_frame(sample& records, const frame_request& request);

} // namespace millrace::detail
