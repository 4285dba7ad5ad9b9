#pragma once

#include "formats/csv/scan/indexed_text.hpp"
#include "values/kernels/kernels.hpp"
#include "values/values.hpp"

#include <string>

namespace millrace::detail {

/// A cell as the scalar reference parsers see it.
struct cell_text {
    std::string_view text;
    bool quoted = false;
    bool null = false;
};

/// One field of some rows, for a kernel. `rows` has the index entry of each row's first field.
inline cells cells_of(const indexed_text& text, const csv_grammar& grammar, std::uint32_t field,
                      std::span<const std::uint32_t> rows) noexcept {
    const bool has_quotes = (text.progress().seen & seen::quotes) != 0;
    return {text.base(), text.ends().data() + field, rows.data(), rows.size(), has_quotes, grammar.trims};
}

/// Takes the quotes and blanks off a field. Unless the grammar is simple, the field must come from a plain_copy. The
/// returned text may lie in `scratch`.
cell_text read_cell(std::string_view raw, const csv_grammar& grammar, const value_syntax& syntax, std::string& scratch);

/// Adjusts a cell for a column that is not text, where empty text, blanks and null words are null even inside quotes.
cell_text as_value(cell_text cell, const csv_grammar& grammar, const value_syntax& syntax) noexcept;

} // namespace millrace::detail
