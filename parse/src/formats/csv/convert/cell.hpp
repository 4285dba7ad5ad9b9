#pragma once

#include "formats/csv/scan/grammar.hpp"
#include "values/values.hpp"

#include <string>

namespace millrace::detail {

/// A cell as the references see it.
struct cell_text {
    std::string_view text;
    bool quoted = false;
    bool null = false;
};

/// Takes quotes and blanks off a field, which is that of a plain_copy unless the grammar is simple. The
/// text may lie in `scratch`.
cell_text read_cell(std::string_view raw, const csv_grammar& grammar, const value_syntax& syntax, std::string& scratch);

/// The same for a column that is not text, where nothing, blanks and null words inside quotes are null too.
cell_text as_value(cell_text cell, const csv_grammar& grammar, const value_syntax& syntax) noexcept;

} // namespace millrace::detail
