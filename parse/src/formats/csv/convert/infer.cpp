#include "formats/csv/convert/infer.hpp"

#include "text/ascii.hpp"
#include "values/readings.hpp"

#include <bit>

namespace millrace::detail {
namespace {

using widener = value_rule(std::string_view, const value_rule&, const value_syntax&);

/// What the cells of a column have shown so far.
struct column_evidence {
    bool digits = false;
    bool quoted_values = false;
    bool quoted_empty = false;
};

/// The first value that does not fit. It is valid until the sample is read again.
std::optional<std::string_view> find_misfit(sample_rows from, const column_plan& column, column_evidence& has) {
    const value_syntax& syntax = from.records.syntax();
    const std::array kernels{column_kernel{column, syntax, false}, column_kernel{column, syntax, true}};
    for (std::size_t first = 0; first < from.rows.size(); first += tile_rows) {
        const auto rows = from.rows.subspan(first, std::min(tile_rows, from.rows.size() - first));
        bool is_sifted = false;
        for (std::uint64_t odd = ~std::uint64_t{0} >> (tile_rows - rows.size()); odd != 0; odd &= odd - 1) {
            // Once there are digits, what a kernel takes fits the type and adds nothing to the evidence.
            if (has.digits && !std::exchange(is_sifted, true)) {
                odd &= from.records.odd_cells(kernels[has.quoted_values ? 1 : 0], rows, column.field);
                if (odd == 0) break;
            }
            const cell_text cell = from.value(rows[std::countr_zero(odd)], column);
            has.quoted_empty = has.quoted_empty || (cell.quoted && cell.text.empty() && !syntax.is_null_word(""));
            if (cell.null) continue;
            if (!fits(cell.text, column, syntax)) return cell.text;
            has.quoted_values = has.quoted_values || cell.quoted;
            has.digits = has.digits || std::ranges::any_of(cell.text, is_digit);
        }
    }
    return std::nullopt;
}

/// Gives `column` the rule `start`, widened for all its values. Says whether that is more than text.
bool survives(sample_rows from, const value_rule& start, widener& widen, column_plan& column) {
    value_rule& rule = column;
    rule = start;
    column.quoted_empty_is_null = true;
    column_evidence has;
    // From the start again after widening, since a float may not hold the earlier whole numbers.
    while (rule.type.id != type_id::string) {
        const std::optional<std::string_view> misfit = find_misfit(from, column, has);
        if (!misfit) break;
        rule = widen(*misfit, rule, from.records.syntax());
    }
    if (rule.type.id == type_id::string) return false;
    // Among quoted numbers "" is how the writer spells an empty cell. Among bare ones it is text.
    column.quoted_empty_is_null = has.quoted_values;
    // "Nan" and "INF" alone are more likely words.
    return (has.quoted_values || !has.quoted_empty) && (rule.type.id != type_id::float64 || has.digits);
}

bool has_negative_value(sample_rows from, const column_plan& column) {
    return std::ranges::any_of(from.rows, [&](std::size_t row) {
        const cell_text cell = from.value(row, column);
        return !cell.null && cell.text.starts_with('-');
    });
}

/// Whether its thousands mark could be a decimal mark in every value, were no float to round.
bool has_rival_marks(sample_rows from, column_plan column) {
    if (!column.marks || (column.marks->thousands != "." && column.marks->thousands != ",")) return false;
    static_cast<value_rule&>(column) = {.type = type_id::float64, .marks = {{column.marks->thousands[0]}}};
    return reads_all(from, column);
}

bool prove_spelling(sample_rows from, std::string_view first, column_plan& column) {
    const value_syntax& syntax = from.records.syntax();
    std::vector<value_rule> readings = readings_of(first, syntax);
    for (value_rule& reading : readings)
        reading = survives(from, reading, widen_for, column) ? value_rule{column} : value_rule{};
    keep_distinct(readings);
    return readings.size() == 1 && is_proof(readings[0], sampled_values{from, column}.texts, syntax) &&
           survives(from, readings[0], widen_for, column) && !has_rival_marks(from, column);
}

bool infer_from(sample_rows from, std::string_view first, const std::string& own_format, column_plan& column) {
    const value_syntax& syntax = from.records.syntax();
    const auto reads_in = [&](const std::string& format) {
        return survives(from, first_rule_for(first, format, syntax), widen_type_for, column);
    };
    if (!own_format.empty()) return reads_in(own_format);
    if ((!syntax.date_format.empty() && reads_in(syntax.date_format)) || reads_in({})) return true;
    const value_rule signed_numbers{.type = type_id::int64, .inferred = true, .plus_is_sign = true};
    if (survives(from, signed_numbers, widen_type_for, column)) return has_negative_value(from, column);
    return syntax.proves && prove_spelling(from, first, column);
}

bool is_time(const value_rule& rule) noexcept {
    return rule.type.id == type_id::date || rule.type.id == type_id::timestamp;
}

bool is_number(const value_rule& rule) noexcept {
    return value_bytes(rule.type.id) != 0 && !is_time(rule) && rule.type.id != type_id::time;
}

/// Whether more values are in the table's format than in ISO 8601, or as many.
bool prefers_shared_format(sample_rows from, const column_plan& column) {
    const value_syntax& syntax = from.records.syntax();
    const value_rule formatted{type_id::timestamp, false, syntax.date_format};
    const value_rule iso{type_id::timestamp, false};
    std::ptrdiff_t lead = 0;
    for (const std::string& text : sampled_values{from, column}.texts)
        lead += (fits(text, formatted, syntax) ? 1 : 0) - (fits(text, iso, syntax) ? 1 : 0);
    return lead >= 0;
}

/// In a column whose type is given, a word such as "n/a" is a bad value, and says nothing of the spelling.
std::vector<std::size_t> rows_with_digits(sample_rows from, const column_plan& column) {
    std::vector<std::size_t> rows{from.rows.begin(), from.rows.end()};
    std::erase_if(rows, [&](std::size_t row) { return std::ranges::none_of(from.value(row, column).text, is_digit); });
    return rows;
}

/// Takes the spelling that the values prove, if that is what the first misfit lacks.
void adopt_proof(sample_rows all, column_plan& column) {
    if (reads_all(all, column)) return;
    const std::vector<std::size_t> rows = rows_with_digits(all, column);
    const sample_rows from{all.records, rows};
    column_evidence ignored;
    const std::string misfit{find_misfit(from, column, ignored).value_or("")};
    if (misfit.empty()) return;
    column_plan shown = column;
    shown.time_format.clear();
    infer_type(from, shown);
    if (!shown.marks && !shown.format_is_proven) return;
    const value_rule spelled{column.type, false, shown.time_format, shown.format_is_proven, shown.marks};
    if (fits(misfit, spelled, from.records.syntax())) static_cast<value_rule&>(column) = spelled;
}

/// Whether some value fits, and none is a local time.
bool all_have_offsets(sample_rows from, const column_plan& column) {
    value_rule local = column;
    local.inferred = true;
    bool any = false;
    for (const std::size_t row : from.rows) {
        const cell_text cell = from.value(row, column);
        if (cell.null) continue;
        if (fits(cell.text, local, from.records.syntax())) return false;
        any = any || fits(cell.text, column, from.records.syntax());
    }
    return any;
}

} // namespace

sampled_values::sampled_values(sample_rows from, const column_plan& column, std::size_t most) {
    texts.reserve(std::min(most, from.rows.size()));
    rows.reserve(texts.capacity());
    for (std::size_t at = 0; at < from.rows.size() && texts.size() < most; ++at) {
        const cell_text cell = from.value(from.rows[at], column);
        if (cell.null) continue;
        texts.emplace_back(cell.text.substr(0, 100));
        rows.push_back(from.rows[at]);
    }
}

bool reads_all(sample_rows from, const column_plan& column) {
    column_evidence ignored;
    return column.type.id == type_id::string || !find_misfit(from, column, ignored);
}

bool widen_for_sample(sample_rows from, column_plan& column) {
    return survives(from, value_rule{column}, widen_for, column) &&
           !goes_against_options(column, from.records.syntax());
}

void infer_type(sample_rows from, column_plan& column) {
    const std::string own_format = column.time_format;
    column.quoted_empty_is_null = true;
    const sampled_values first{from, column, 1};
    if (!first.texts.empty() && infer_from(from, first.texts[0], own_format, column)) return;
    static_cast<value_rule&>(column) = {type_id::string, true, own_format};
}

void choose_spelling(sample_rows from, column_plan& column) {
    if (!is_time(column) && !is_number(column)) return;
    const value_syntax& syntax = from.records.syntax();
    const bool is_open = column.time_format.empty();
    if (is_time(column) && is_open && !syntax.date_format.empty() && prefers_shared_format(from, column))
        column.time_format = syntax.date_format;

    if (is_open && syntax.proves) adopt_proof(from, column);
    if (column.type.id == type_id::timestamp && !column.type.utc) column.type.utc = all_have_offsets(from, column);
}

bool doubts_spelling(sample_rows from, const column_plan& column) {
    if (!is_time(column) && !is_number(column)) return false;
    if (column.marks || column.format_is_proven) return true;
    const value_syntax& syntax = from.records.syntax();
    if (!syntax.proves || reads_all(from, column)) return false;
    column_evidence ignored;
    const std::vector<std::size_t> rows = rows_with_digits(from, column);
    const std::optional<std::string_view> misfit = find_misfit({from.records, rows}, column, ignored);
    return misfit && !readings_of(*misfit, syntax).empty();
}

} // namespace millrace::detail
