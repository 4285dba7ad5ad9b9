#include "formats/csv/table_plan.hpp"

#include "formats/csv/field.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

value_kernel* kernel_for(const value_rule& rule, const value_syntax& syntax, bool may_be_quoted) noexcept {
    const auto may_be_number = [](const std::string& word) { return std::ranges::any_of(word, is_digit); };
    if (!rule.time_format.empty() || std::ranges::any_of(syntax.null_words, may_be_number)) return nullptr;
    const kernel_set& kernels = active_kernels();
    const std::size_t quoted = may_be_quoted ? 1 : 0;
    switch (rule.type.id) {
    case type_id::int32: return kernels.int32[quoted];
    case type_id::int64: return kernels.int64[quoted];
    case type_id::float32: return kernels.float32[quoted];
    case type_id::float64: return kernels.float64[quoted];
    case type_id::date: return kernels.date[quoted];
    case type_id::timestamp: return kernels.timestamp[quoted];
    default: return nullptr;
    }
}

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
    if (grammar.trims) cell.text = strip(cell.text, " \t");
    cell.null = (cell.text.empty() && quoted_empty_is_null) || syntax.is_null_word(cell.text);
    return cell;
}

} // namespace millrace::detail
