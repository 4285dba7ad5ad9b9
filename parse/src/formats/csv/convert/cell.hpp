#pragma once

#include "formats/csv/scan/grammar.hpp"
#include "values/values.hpp"

#include <string>

namespace millrace::detail {

/// A cell as the scalar reference parsers see it.
struct cell_text {
    std::string_view text;
    bool quoted = false;
    bool null = false;
};

/// Takes the quotes and blanks off a field. Unless the grammar is simple, the field must come from a plain_copy. The
/// returned text may lie in `scratch`.
cell_text read_cell(std::string_view raw, const csv_grammar& grammar, const value_syntax& syntax, std::string& scratch);

/// Adjusts a cell for a column that is not text, where empty text, blanks and null words are null even inside quotes.
cell_text as_value(cell_text cell, const csv_grammar& grammar, const value_syntax& syntax) noexcept;

} // namespace millrace::detail
