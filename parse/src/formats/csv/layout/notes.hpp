#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// The comments and empty lines that a text starts with. One of the comments may hold the names of the columns.
struct leading_notes {
    struct note {
        std::string text; ///< Without its mark.
        place at;
    };

    std::string mark; ///< If this is empty, read() may detect "#" or "//" from the first comment.
    bool is_mark_found = false;
    std::size_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t empty_lines = 0;
    std::uint64_t comments = 0;
    std::optional<note> last;
    std::optional<note> fields; ///< What follows "#Fields:", as in the logs of IIS and Zeek.

    /// Reads the comments and empty lines at the start of `text`. `bytes` and `lines` restart from zero, and the other
    /// counts accumulate.
    void read(const text_prefix& text, const text_rules& rules, bool may_find_mark);

    [[nodiscard]] text_prefix rest_of(const text_prefix& text) const;

    /// Returns the offset of the first comment that could equally be a row of the table `below`, such as "#ff0000,red",
    /// or its header, such as "#id,name".
    [[nodiscard]] std::optional<std::size_t> find_row(const text_prefix& text, const sample& below) const;

    /// Splits the comment that would name the columns into a sample of one row.
    [[nodiscard]] sample split_names(text_rules rules) const;
};

} // namespace millrace::detail
