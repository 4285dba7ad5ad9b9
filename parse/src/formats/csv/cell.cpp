#include "formats/csv/cell.hpp"

#include "formats/csv/field.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

cell_text read_cell(std::string_view raw, const dialect& grammar, const value_syntax& syntax, std::string& scratch) {
    cell_text cell{raw};
    if (!raw.empty() &&
        (grammar.escape || raw.front() == '"' || grammar.is_blank(raw.front()) || grammar.is_blank(raw.back()))) {
        if (scratch.size() < raw.size()) scratch.resize(raw.size());
        const field_text read = read_field(grammar, raw, scratch.data());
        cell = {{scratch.data(), read.size}, read.quoted};
    }
    // An escape makes text of a null word, but "\N" itself may be one.
    cell.null =
        !cell.quoted &&
        (cell.text.empty() || syntax.is_null_word(grammar.escape ? strip(raw, grammar.trims ? " \t" : "") : cell.text));
    return cell;
}

cell_text as_value(cell_text cell, const dialect& grammar, const value_syntax& syntax,
                   bool quoted_empty_is_null) noexcept {
    if (!cell.quoted) return cell;
    const bool is_null_as_written = syntax.is_null_word(cell.text);
    if (const std::string_view stripped = strip(cell.text, " \t"); grammar.trims || stripped.empty())
        cell.text = stripped;
    cell.null = is_null_as_written || (cell.text.empty() && quoted_empty_is_null) || syntax.is_null_word(cell.text);
    return cell;
}

} // namespace millrace::detail
