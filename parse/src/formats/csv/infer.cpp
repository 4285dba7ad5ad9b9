#include "formats/csv/infer.hpp"

#include "formats/csv/advice.hpp"
#include "text/ascii.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <set>

namespace millrace::detail {
namespace {

constexpr std::size_t values_examined = 200;

cell_text value_at(sample_rows from, std::size_t row, const column_plan& column) {
    return as_value(from.records.cell(row, column.field), from.records.grammar(), from.records.syntax(),
                    column.quoted_empty_is_null);
}

/// The first type that holds `text`, with its format.
void start_with(std::string_view text, const value_syntax& syntax, const std::string& shared_format, value_rule& rule) {
    const auto tries = [&](type_id narrowest) {
        rule.type = narrowest;
        rule.type = widen_for(text, rule, syntax);
        return rule.type.id != type_id::string;
    };
    if (!rule.time_format.empty()) {
        tries(type_id::date);
        return;
    }
    rule.time_format = shared_format;
    if (!shared_format.empty() && tries(type_id::date)) return;
    rule.time_format.clear();
    if (!tries(type_id::int64) && !tries(type_id::boolean)) tries(type_id::date);
}

/// What the cells of a column have shown so far.
struct column_evidence {
    bool values = false;
    bool digits = false;
    bool quoted_values = false;
    bool quoted_empty = false;
};

/// Stops at the first value that needs a wider type, and gives that type.
std::optional<type_id> find_misfit(sample_rows from, const std::string& shared_format, column_plan& column,
                                   column_evidence& has) {
    const value_syntax& syntax = from.records.syntax();
    for (std::size_t first = 0; first < from.rows.size(); first += tile_rows) {
        const auto rows = from.rows.subspan(first, std::min(tile_rows, from.rows.size() - first));
        // What a kernel takes fits the type, and adds nothing to the evidence.
        value_kernel* const kernel = has.digits ? kernel_for(column, syntax, has.quoted_values) : nullptr;
        std::uint64_t odd = kernel != nullptr ? from.records.odd_cells(*kernel, rows, column.field) : ~std::uint64_t{0};
        for (odd &= ~std::uint64_t{0} >> (tile_rows - rows.size()); odd != 0; odd &= odd - 1) {
            const cell_text cell = value_at(from, rows[std::countr_zero(odd)], column);
            has.quoted_empty = has.quoted_empty || (cell.quoted && cell.text.empty() && !syntax.is_null_word(""));
            if (cell.null) continue;
            if (!std::exchange(has.values, true)) start_with(cell.text, syntax, shared_format, column);
            if (column.type.id == type_id::string) return std::nullopt;
            if (!fits(cell.text, column, syntax)) return widen_for(cell.text, column, syntax);
            has.quoted_values = has.quoted_values || cell.quoted;
            has.digits = has.digits || std::ranges::any_of(cell.text, is_digit);
        }
    }
    return std::nullopt;
}

void infer_with(sample_rows from, const std::string& shared_format, column_plan& column) {
    column.quoted_empty_is_null = true;
    column_evidence has;
    // From the start again after widening, since a float may not hold the earlier whole numbers.
    while (const auto wider = find_misfit(from, shared_format, column, has)) column.type = *wider;
    if (column.type.id == type_id::string) return;
    // Among quoted numbers "" is how the writer spells an empty cell. Among bare ones it is text.
    column.quoted_empty_is_null = has.quoted_values;
    // "Nan" and "INF" alone are more likely words.
    if (!has.values || (has.quoted_empty && !has.quoted_values) || (column.type.id == type_id::float64 && !has.digits))
        column.type = type_id::string;
}

struct sampled_value {
    std::size_t row;
    std::string text;
};

std::vector<sampled_value> first_values(sample_rows from, const column_plan& column) {
    std::vector<sampled_value> values;
    values.reserve(std::min(from.rows.size(), values_examined));
    for (const std::size_t row : from.rows) {
        const cell_text cell = value_at(from, row, column);
        if (!cell.null) values.push_back({row, std::string{cell.text.substr(0, 100)}});
        if (values.size() == values_examined) break;
    }
    return values;
}

/// For a column that is typed but for a few cells: the first of those, and the remedy.
std::string odd_cells_notice(sample_rows from, const column_plan& column, std::string_view name,
                             std::span<const sampled_value> values) {
    const value_syntax& syntax = from.records.syntax();
    const reporter& report = from.records.report();
    for (const type_id type : {type_id::float64, type_id::timestamp, type_id::boolean}) {
        const value_rule rule{type, true, column.time_format};
        std::size_t fitting = 0;
        std::size_t misfits = 0;
        std::set<std::string_view> odd_spellings;
        for (const sampled_value& each : values) {
            if (fits(each.text, rule, syntax)) {
                ++fitting;
                continue;
            }
            if (++misfits * 2 > values.size()) break;
            if (odd_spellings.size() <= 3) odd_spellings.insert(each.text);
        }
        if (fitting * 2 < values.size() || (odd_spellings.size() > 3 && fitting * 10 < values.size() * 9)) continue;
        for (const std::size_t row : from.rows) {
            const cell_text cell = value_at(from, row, column);
            if (cell.null || fits(cell.text, rule, syntax)) continue;
            const std::array odd{std::string{cell.text}};
            const bool is_code = type == type_id::float64 && is_number(odd[0]);
            std::string advice = spelling_advice(odd, syntax, report);
            const std::string typed =
                report.set("schema", reporter::literal(schema{{field{std::string{name}, type}}}.to_string()));
            if (is_code)
                advice = concat("a number would lose its leading zeros or last digits; to convert it anyway, ", typed);
            if (advice.empty()) {
                advice = concat(typed, " and ", report.set("on_error", "null"));
                if (odd[0].size() <= 60) // Anything longer is a remark, and no word for null.
                    advice = concat("if that means no value, ",
                                    report.set(report.names_flags ? "null" : "null_words", reporter::literal(odd[0])),
                                    "; otherwise ", advice);
            }
            place where = from.records.start_of(row);
            where.field = column.field + 1;
            return report.at(where, concat("the column stays text because of ", in_quotes(odd[0]), "; ", advice), name);
        }
    }
    return {};
}

/// "1.234" in a file with semicolons may well be a thousand and more.
bool may_be_grouped(std::string_view text) noexcept {
    take(text, '-');
    const std::string_view whole = take_digits(text);
    return whole.size() <= 3 && (text.empty() || (!whole.starts_with('0') && take(text, '.') &&
                                                  take_digits(text).size() == 3 && text.empty()));
}

} // namespace

void infer_type(sample_rows from, const std::string& shared_format, column_plan& column) {
    column.inferred = true;
    const std::string own_format = column.time_format;
    infer_with(from, shared_format, column);
    if (column.type.id != type_id::string || column.time_format == own_format) return;
    column.time_format = own_format; // The first value fitted the shared format by chance.
    infer_with(from, {}, column);
}

void choose_time_format(sample_rows from, const std::string& shared_format, column_plan& column) {
    if (!column.time_format.empty() || shared_format.empty()) return;
    const value_rule formatted{type_id::timestamp, false, shared_format};
    const value_rule iso{type_id::timestamp, false, {}};
    std::ptrdiff_t lead = 0;
    for (const sampled_value& value : first_values(from, column)) {
        lead += (fits(value.text, formatted, from.records.syntax()) ? 1 : 0) -
                (fits(value.text, iso, from.records.syntax()) ? 1 : 0);
    }
    if (lead >= 0) column.time_format = shared_format;
}

std::string notice_for(sample_rows from, const column_plan& column, std::string_view name) {
    const value_syntax& syntax = from.records.syntax();
    const reporter& report = from.records.report();
    const bool doubtful_point = column.type.id == type_id::float64 && from.records.grammar().delimiter == ';' &&
                                syntax.decimal == '.' && syntax.thousands.empty();
    if (column.type.id != type_id::string && !doubtful_point) return {};
    const std::vector<sampled_value> values = first_values(from, column);
    const auto example =
        std::ranges::find_if(values, [&](const sampled_value& each) { return !is_integer(each.text); });
    if (example == values.end())
        return values.empty() || doubtful_point ? "" : odd_cells_notice(from, column, name, values);

    const auto about = [&](const sampled_value& value, std::string_view what) {
        place where = from.records.start_of(value.row);
        where.field = column.field + 1;
        return report.at(where, what, name);
    };
    if (doubtful_point) {
        if (!std::ranges::all_of(values, may_be_grouped, &sampled_value::text)) return {};
        return about(*example, concat(in_quotes(example->text),
                                      " was read with a decimal point; if the point separates thousands, ",
                                      report.set("decimal", "','"), " and ", report.set("thousands", "'.'")));
    }
    std::vector<std::string> texts;
    texts.reserve(values.size());
    std::ranges::transform(values, std::back_inserter(texts), &sampled_value::text);
    const std::string advice = spelling_advice(texts, syntax, report);
    if (advice.empty()) return odd_cells_notice(from, column, name, values);
    const value_rule number{type_id::float64, true, {}};
    const auto misfit =
        std::ranges::find_if(values, [&](const sampled_value& each) { return !fits(each.text, number, syntax); });
    const sampled_value& shown = misfit != values.end() ? *misfit : *example;
    return about(shown, concat("the column stays text, as in ", in_quotes(shown.text), "; ", advice));
}

} // namespace millrace::detail
