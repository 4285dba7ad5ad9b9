#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// The comments and empty lines that a text starts with. One of the comments may hold the names of the columns.
struct leading_notes {
    struct note {
        std::string text; ///< Without its mark.
        place at;
    };

    std::string mark; ///< If it is empty, read() takes the usual mark that the first comment has.
    bool is_mark_found = false;
    std::size_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t empty_lines = 0;
    std::uint64_t comments = 0;
    std::optional<note> last;
    std::optional<note> fields; ///< What follows "#Fields:", as in the logs of IIS and Zeek.

    /// Passes over the start of `text`. Only `bytes` and `lines` count from there anew.
    void read(const text_prefix& text, const text_rules& rules, bool may_find_mark);

    [[nodiscard]] text_prefix rest_of(const text_prefix& text) const;

    /// Where the first comment starts that could as well be a row of the table `below`, as "#ff0000,red" could, or its
    /// header, as "#id,name" could.
    [[nodiscard]] std::optional<std::size_t> find_row(const text_prefix& text, const sample& below) const;

    /// The comment that would name the columns, split into one row.
    [[nodiscard]] sample split_names(text_rules rules) const;
};

} // namespace millrace::detail
