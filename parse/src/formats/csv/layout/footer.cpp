#include "formats/csv/layout/footer.hpp"

#include "formats/csv/layout/cell_kind.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

bool is_label_of_total(std::string_view label) noexcept {
    label = strip(label.substr(0, label.find(':')));
    label.remove_prefix(label.rfind(' ') + 1);
    return std::ranges::any_of(
        std::array{"total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "合计", "合計"},
        [&](std::string_view word) { return equal_but_for_case(label, word); });
}

bool looks_like_footer(const indexed_text& text, std::size_t first, std::size_t width, const table_outline& table) {
    const auto cell = [&](std::size_t field) { return strip(text.between(first + field, first + field), " \t\""); };
    std::string_view label;
    for (std::size_t field = 0; field < width && label.empty(); ++field) label = cell(field);
    if (kind_of_cell(label) != cell_kind::word) return false;
    if (is_label_of_total(label)) return true;
    std::size_t filled = 0;
    for (std::size_t field = 0; field < width; ++field) filled += cell(field).empty() ? 0 : 1;
    const bool is_misfit = width < table.columns || filled > table.columns;
    if (table.starts_with_value) return is_misfit ? !cell(0).empty() : filled < table.columns && cell(0).size() >= 4;
    const bool is_sentence = label.size() > 30 || label.find(": ") != std::string_view::npos ||
                             (label.find(' ') != std::string_view::npos && std::ranges::any_of(label, is_digit));
    return is_misfit ? is_sentence || 2 * filled <= table.columns : is_sentence && filled == 1 && table.columns > 2;
}

} // namespace

footer_run find_footer(const indexed_text& text, std::size_t entries, const csv_grammar& grammar,
                       const table_outline& table) {
    constexpr std::size_t most_records = 32;
    constexpr std::size_t most_bytes = 8192;
    footer_run run{0, entries};
    for (std::size_t end = entries, first = entries; end != 0 && run.records < most_records; end = first) {
        for (--first; first != 0 && !is_line_end(text.base()[text.ends()[first - 1]]);) --first;
        const std::string_view record = text.between(first, end - 1);
        if (text.between(first, entries - 1).size() > most_bytes) break;
        if (record.empty() || grammar.is_blank_record(record) || grammar.is_ignored(record)) continue;
        if (table.is_note(record, end - first) || !looks_like_footer(text, first, end - first, table)) break;
        run = {run.records + 1, first};
    }
    return run;
}

} // namespace millrace::detail
