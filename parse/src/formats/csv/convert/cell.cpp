#include "formats/csv/convert/cell.hpp"

#include "formats/csv/scan/field.hpp"
#include "text/affixes.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

cell_text read_cell(std::string_view raw, const csv_grammar& grammar, const value_syntax& syntax,
                    std::string& scratch) {
    cell_text cell{raw};
    if (!grammar.is_simple()) {
        cell.quoted = raw.starts_with('"');
        cell.text = cell.quoted ? raw.substr(1, raw.size() - 2) : strip(raw, grammar.trims ? " \t" : "");
    } else if (raw.size() > 1 && grammar.is_quote(raw.front()) && raw.find('"', 1) == raw.size() - 1) {
        cell = {raw.substr(1, raw.size() - 2), true};
    } else if (!raw.empty() && (raw.front() == '"' || grammar.is_blank(raw.front()) || grammar.is_blank(raw.back()))) {
        if (scratch.size() < raw.size()) scratch.resize(raw.size());
        const field_text read = read_field(grammar, raw, scratch.data());
        cell = {{scratch.data(), read.size}, read.quoted};
    }
    cell.null = !cell.quoted && (cell.text.empty() || syntax.is_null_word(cell.text));
    return cell;
}

cell_text as_value(cell_text cell, const csv_grammar& grammar, const value_syntax& syntax) noexcept {
    if (cell.null || (cell.quoted && syntax.is_null_word(cell.text))) return {cell.text, cell.quoted, true};
    if (grammar.trims && syntax.proves) cell.text = without_blanks(cell.text); // Web pages pad with no-break spaces.
    if (!cell.quoted) return {cell.text, false, cell.text.empty() || syntax.is_null_word(cell.text)};
    if (const std::string_view stripped = strip(cell.text, " \t"); grammar.trims || stripped.empty())
        cell.text = stripped;
    cell.null = cell.text.empty() || syntax.is_null_word(cell.text);
    return cell;
}

} // namespace millrace::detail
