#include "formats/csv/advice.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "values/times.hpp"

#include <millrace/parse/text/strip.hpp>

#include <array>

namespace millrace::detail {
namespace {

std::string either(const std::string& so_far, const std::string& another) {
    return so_far.empty() ? another : so_far + "; " + another;
}

bool are_numbers(std::span<const std::string> values, const value_syntax& syntax) {
    const value_rule number{type_id::float64, true, {}};
    return std::ranges::all_of(values, [&](const std::string& value) { return fits(value, number, syntax); });
}

std::string number_advice(std::span<const std::string> values, const value_syntax& syntax, const reporter& report) {
    if (are_numbers(values, syntax)) return {};
    std::string advice;
    for (const char decimal : {'.', ','}) {
        for (const char* thousands : {"", ",", ".", " ", "'"}) {
            if (*thousands == decimal || !are_numbers(values, {decimal, thousands, {}})) continue;
            const std::string groups = *thousands == 0 ? "" : concat(in_quotes(thousands), " separates thousands");
            const std::string set_groups = *thousands == 0 ? "" : report.set("thousands", reporter::literal(thousands));
            const std::string joint = groups.empty() ? "" : " and ";
            if (decimal == syntax.decimal && !groups.empty()) {
                advice = either(advice, concat("if ", groups, ", ", set_groups));
            } else if (decimal != syntax.decimal && advice.find("\" \"") == std::string::npos) {
                advice = either(
                    advice, concat("if the ", decimal == ',' ? "comma" : "point", " is a decimal mark", joint, groups,
                                   ", ", report.set("decimal", reporter::literal({&decimal, 1})), joint, set_groups));
            }
            break;
        }
    }
    return advice;
}

/// Takes off what a spreadsheet's cell format or a web page puts around a number, and names it.
/// Empty if there is nothing of the kind.
std::string take_cell_format(std::string_view& text) {
    constexpr std::array<std::string_view, 12> units{"%", "R$", "US$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺"};
    const std::string_view without_plain_blanks = strip(text, " \t");
    text = without_blanks(text);
    std::string found = text != without_plain_blanks ? "no-break spaces" : "";
    if (text.starts_with('(') && text.ends_with(')')) {
        text = text.substr(1, text.size() - 2);
        found = "parentheses";
    }
    std::string_view amount = text;
    take(amount, '-');
    for (const std::string_view unit : units) {
        if (!take_affix(amount, unit)) continue;
        text = without_blanks(amount);
        return in_quotes(unit);
    }
    return found;
}

/// No option reads these: "5%" may mean 5 or 0.05, and a column may mix currencies.
std::string cell_format_advice(std::span<const std::string> values, const value_syntax& syntax,
                               const reporter& report) {
    std::string first_found;
    std::vector<std::string> bare;
    for (std::string_view value : values) {
        std::string found = take_cell_format(value);
        if (value.empty() || !is_digit(value.back())) return {};
        if (first_found.empty()) first_found = std::move(found);
        bare.emplace_back(value);
    }
    if (first_found.empty() || (!are_numbers(bare, syntax) && number_advice(bare, syntax, report).empty())) return {};
    return "to read such numbers, save them without " + first_found;
}

std::string date_advice(std::span<const std::string> values, const reporter& report) {
    constexpr std::array days{"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y",  "%d-%m-%Y", "%m-%d-%Y",
                              "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y",  "%m-%d-%y", "%y-%m-%d",
                              "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y", "%b %d %Y", "%Y.%m.%d"};
    constexpr std::array clocks{"",          " %H:%M",       " %H:%M:%S",   "T%H:%M:%S",  " %H:%M:%S.%f",
                                " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S%z", "T%H:%M:%S%z"};
    const std::string_view first = values.front();
    if (first.size() < 6 || first.size() > 48 || !(is_digit(first[0]) || parse_time(first.substr(0, 3), "%b")))
        return {};
    std::string formats;
    for (const char* day : days) {
        for (const char* clock : clocks) {
            const std::string format = concat(day, clock);
            if (!std::ranges::all_of(values,
                                     [&](const std::string& value) { return parse_time(value, format).has_value(); }))
                continue;
            formats += (formats.empty() ? "" : " or ") + reporter::literal(format);
        }
    }
    return formats.empty() ? formats : "to read such dates, " + report.set("date_format", formats);
}

} // namespace

std::string spelling_advice(std::span<const std::string> values, const value_syntax& syntax, const reporter& report) {
    if (values.empty()) return {};
    std::string advice = number_advice(values, syntax, report);
    if (advice.empty()) advice = cell_format_advice(values, syntax, report);
    return advice.empty() ? date_advice(values, report) : advice;
}

parse_error bad_value(const table_plan& plan, std::size_t column, cell_text cell, place where, const reporter& report) {
    const column_plan& rule = plan.columns[column];
    const std::string& name = (*plan.described)[column].name;
    if (cell.null) {
        return report.error(fault_kind::value, where,
                            concat("the value is missing, and the column is required; make it optional, or ",
                                   report.set("on_error", "skip")),
                            name);
    }
    const std::string_view text = cell.text;
    const std::string type = to_string(rule.type);
    const std::string misfit = concat(in_quotes(text), " is not ", type[0] == 'i' ? "an " : "a ", type);
    if (rule.inferred) {
        const schema wider{{field{name, widen_for(text, rule, plan.syntax)}}};
        return report.error(fault_kind::inferred_type, where,
                            concat(misfit, ", which the first rows suggested, and this reader cannot go back; ",
                                   report.set("schema", reporter::literal(wider.to_string()))),
                            name);
    }
    const std::array values{std::string{text}};
    std::string advice = spelling_advice(values, plan.syntax, report);
    if (advice.empty()) advice = concat("change the type in the schema, or ", report.set("on_error", "skip or null"));
    return report.error(fault_kind::value, where,
                        concat(misfit,
                               rule.time_format.empty() ? "" : " in the format " + reporter::literal(rule.time_format),
                               "; ", advice),
                        name);
}

parse_error bad_field_count(const table_plan& plan, std::size_t count, std::string_view raw, place where,
                            const reporter& report) {
    const std::string remedy = count < plan.width
                                   ? concat(report.enable("ragged"), " to pad short rows, ",
                                            report.option("skip_footer"), " for notes at the end")
                                   : concat("quote values that hold the delimiter, check ", report.option("delimiter"),
                                            " and ", report.option("skip_rows"));
    return report.error(fault_kind::field_count, where,
                        concat("the row ", in_quotes(raw), " has ", count_of(count, "field"), ", but the ",
                               plan.has_header ? "header" : "first row", " on line ", plan.first_line, " has ",
                               plan.width, "; ", remedy, ", or ", report.set("on_error", "skip")));
}

} // namespace millrace::detail
