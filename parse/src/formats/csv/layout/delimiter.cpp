#include "formats/csv/layout/delimiter.hpp"

#include "text/ascii.hpp"

#include <map>
#include <tuple>

namespace millrace::detail {
namespace {

/// Whether every comma stands between two digits, as a decimal comma does. A header may have others: "Time, s".
bool commas_are_in_numbers(std::string_view text) noexcept {
    const std::size_t second_line = text.find_first_of("\r\n");
    const bool rows_have_commas = text.find(',', second_line) != std::string_view::npos;
    for (std::size_t at = text.find(','); at != std::string_view::npos; at = text.find(',', at + 1)) {
        if (rows_have_commas && at < second_line && text[at + 1] == ' ') continue;
        if (at == 0 || at + 1 == text.size() || !is_digit(text[at - 1]) || !is_digit(text[at + 1])) return false;
    }
    return true;
}

/// Compared in order: agreement of the rows, then not being a decimal comma, then more columns.
using delimiter_weight = std::tuple<std::size_t, bool, std::size_t>;

delimiter_weight weigh(const text_prefix& prefix, const text_rules& rules, char decimal) {
    sample records{prefix, rules};
    const char delimiter = rules.grammar.delimiter;
    if (records.size() == 0) return {1, true, 0}; // One long or broken record, which holds this delimiter.
    const auto [width, matching] = usual_width(records, records.size(), 2);
    const bool first_agrees = width != 0 && records.width(0) == width;
    // A few marks in a single column of text, or of decimal numbers, are not delimiters.
    const bool in_numbers = delimiter == ',' && commas_are_in_numbers(prefix.text);
    if (records.width(0) == 1 && (matching < 2 || matching * 2 < records.size() || (in_numbers && decimal == ',')))
        return {};
    std::size_t well_quoted = 0;
    for (std::size_t row = 0; row < records.size(); ++row)
        well_quoted += records.width(row) == width && !records.fault(row) ? 1 : 0;
    return {2 * (matching + well_quoted) + (first_agrees ? matching : 0), !in_numbers, width};
}

} // namespace

std::optional<char> delimiter_from_sep_line(std::string_view text) noexcept {
    text = text.substr(0, text.find_first_of("\r\n"));
    if (text.size() == 7 && text.front() == '"' && text.back() == '"') text = text.substr(1, 5);
    if (text.size() != 5 || !equal_but_for_case(text.substr(0, 4), "sep=") || text[4] == '"' ||
        static_cast<unsigned char>(text[4]) >= 0x80)
        return std::nullopt;
    return text[4];
}

std::pair<std::size_t, std::size_t> usual_width(const sample& records, std::size_t rows, std::size_t fewest) {
    std::map<std::size_t, std::size_t> counts;
    for (std::size_t row = 0; row < rows; ++row) {
        if (records.width(row) >= fewest) ++counts[records.width(row)];
    }
    const auto best = std::ranges::max_element(counts, {}, [&](const auto& each) {
        return std::tuple{each.second, each.first == records.width(0), each.first};
    });
    if (best == counts.end()) return {0, 0};
    return *best;
}

char find_delimiter(const text_prefix& prefix, text_rules rules, char decimal) {
    char best = decimal == ',' && can_delimit(rules.grammar, ';') ? ';' : rules.grammar.delimiter;
    // A misplaced quote counts against a delimiter in every mode, and text is validated later.
    if (rules.grammar.quoting != quoting::none) rules.grammar.quoting = quoting::standard;
    rules.footer_records = 0;
    rules.invalid = invalid_text::passes;
    delimiter_weight strongest{};
    for (const char candidate : {',', '\t', ';', '|'}) {
        if (!can_delimit(rules.grammar, candidate) || prefix.text.find(candidate) == std::string_view::npos) continue;
        const bool is_alone = std::ranges::none_of(
            std::string_view{"\t;|"}, [&](char other) { return prefix.text.find(other) != std::string_view::npos; });
        if (is_alone && best == ',') return best;
        rules.grammar.delimiter = candidate;
        if (const delimiter_weight found = weigh(prefix, rules, decimal); found > strongest) {
            strongest = found;
            best = candidate;
        }
    }
    return best;
}

} // namespace millrace::detail
