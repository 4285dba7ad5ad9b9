#include "core/convert/advice.hpp"

#include "core/convert/times.hpp"
#include "core/text/ascii.hpp"

#include <array>

namespace millrace::detail {
namespace {

std::string either(const std::string& so_far, const std::string& another) {
    return so_far.empty() ? another : so_far + "; " + another;
}

std::string number_advice(std::span<const std::string> values, const value_syntax& syntax, const reporter& report) {
    const value_rule number{type_id::float64, true, {}};
    const auto reads_all = [&](char decimal, const char* thousands) {
        const value_syntax other{decimal, thousands, {}};
        value_slot ignored{};
        return std::ranges::all_of(
            values, [&](const std::string& value) { return convert_value(value, number, other, ignored); });
    };
    if (reads_all(syntax.decimal, syntax.thousands.c_str())) return {};
    std::string advice;
    for (const char decimal : {'.', ','}) {
        for (const char* thousands : {"", ",", ".", " ", "'"}) {
            if (*thousands == decimal || !reads_all(decimal, thousands)) continue;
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
    const std::string advice = number_advice(values, syntax, report);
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
