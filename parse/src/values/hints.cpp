#include "values/hints.hpp"

#include "text/ascii.hpp"
#include "values/readings.hpp"
#include "values/units.hpp"

#include <utility>

namespace millrace::detail {
namespace {

using sampled_texts = std::span<const std::string>;

void add_clause(std::string& so_far, std::string_view joint, const std::string& another) {
    if (!another.empty()) so_far.append(so_far.empty() ? "" : joint).append(another);
}

bool all_fit(sampled_texts values, const value_rule& rule, const value_syntax& syntax) {
    return std::ranges::all_of(values, [&](const std::string& value) { return fits(value, rule, syntax); });
}

/// The readings of `values`. Where the type is given, those that give a value of it.
std::vector<value_rule> useful_readings(sampled_texts values, const value_rule& rule, value_syntax syntax) {
    syntax.proves = true;
    std::vector<value_rule> readings = readings_of_all(values, syntax);
    std::erase_if(readings, [&](const value_rule& reading) {
        const value_rule given{rule.type, false, reading.time_format, false, reading.marks};
        return !rule.inferred && !all_fit(values, given, syntax);
    });
    return readings;
}

std::string set_marks(const number_marks& marks, const column_hints& hints) {
    const value_syntax& syntax = hints.syntax;
    std::string options;
    if (marks.decimal != syntax.decimal) options = hints.report.set("decimal", reporter::literal({&marks.decimal, 1}));
    if (marks.thousands.empty() ? syntax.thousands.starts_with(marks.decimal) : marks.thousands != syntax.thousands)
        add_clause(options, " and ", hints.report.set("thousands", reporter::literal(marks.thousands)));
    return options;
}

/// The table's one format may be taken, and a column's own comes before it.
std::string set_format(std::span<const value_rule> readings, bool has_own, const column_hints& hints) {
    std::vector<std::string> formats;
    std::string literals;
    for (const value_rule& candidate : readings) {
        formats.push_back(candidate.time_format);
        add_clause(literals, " or ", reporter::literal(candidate.time_format));
    }
    if (!has_own && hints.syntax.date_format.empty()) return hints.report.set("date_format", literals);
    return option_wording::current().set_for_column("column_formats", hints.name, formats);
}

/// Also gives `syntax` the options that it names.
std::string unit_hint(const units& found, value_syntax& syntax, const reporter& report) {
    std::string hint;
    if (found.percent && !std::exchange(syntax.percent, true)) hint = "to read 5% as 0.05, " + report.enable("percent");

    const std::size_t known = syntax.currencies.size();
    for (const std::string& sign : found.currencies) {
        if (std::ranges::count(syntax.currencies, sign) == 0) syntax.currencies.push_back(sign);
    }
    if (found.accountants_minus && syntax.currencies.empty()) syntax.currencies = {"$"};
    if (syntax.currencies.size() == known) return hint;
    std::string list;
    for (const std::string& sign : syntax.currencies) add_clause(list, ",", sign);
    std::ranges::sort(syntax.currencies, std::greater{}, [](const std::string& sign) { return sign.size(); });
    const char* const purpose = found.currencies.empty() ? "if brackets or a trailing minus mark a negative amount, "
                                : found.currencies.size() == 1 ? "to read such amounts, "
                                                               : "it mixes currencies; to drop their signs anyway, ";
    add_clause(hint, "; ", purpose + report.set("currency", reporter::literal(list)));
    return hint;
}

std::string marks_hint(const number_marks& marks, const column_hints& hints) {
    const std::string options = set_marks(marks, hints);
    if (options.empty()) return {};
    std::string condition;
    if (marks.decimal != hints.syntax.decimal)
        condition = concat("the ", marks.decimal == ',' ? "comma" : "point", " is a decimal mark");
    if (!marks.thousands.empty()) add_clause(condition, " and ", in_quotes(marks.thousands) + " separates thousands");
    return concat("if ", condition, ", ", options);
}

std::string number_hint(sampled_texts values, const value_rule& rule, const column_hints& hints) {
    value_syntax trial = hints.syntax;
    std::string hint = unit_hint(units_in(values), trial, hints.report);
    if (all_fit(values, rule.inferred ? value_rule{type_id::float64, true} : rule, trial)) return hint;
    std::vector<value_rule> readings = useful_readings(values, rule, trial);
    std::erase_if(readings, [&](const value_rule& reading) {
        return !reading.marks || (rule.marks && rule.marks->decimal != reading.marks->decimal);
    });
    if (readings.empty() || std::ranges::all_of(values, is_ip_address)) return {};
    // Marks that the column proves need no option, which would bind the other columns too.
    if (rule.inferred && trial.proves && readings.size() == 1 && is_proof(readings[0], values, trial)) return hint;
    for (const value_rule& reading : readings) add_clause(hint, "; ", marks_hint(*reading.marks, hints));
    return hint;
}

std::string date_hint(sampled_texts values, const value_rule& rule, const column_hints& hints) {
    std::vector<value_rule> readings = useful_readings(values, rule, hints.syntax);
    std::erase_if(readings, [&](const value_rule& reading) {
        return reading.marks || !all_fit(values, {reading.type, rule.inferred, reading.time_format}, hints.syntax);
    });
    if (readings.empty()) return {};
    const char* const purpose = readings.size() > 1 ? "the order of its parts is ambiguous; to read such dates, "
                                : readings[0].time_format.find("%y") != std::string::npos
                                    ? "if its years are from 1969 to 2068, "
                                    : "to read such dates, ";
    return purpose + set_format(readings, !rule.time_format.empty(), hints);
}

/// For the types that are never inferred.
std::string type_hint(sampled_texts values, const value_rule& rule, const column_hints& hints) {
    const auto timestamp_type = [](bool nanoseconds, bool utc) {
        data_type type{type_id::timestamp};
        type.nanoseconds = nanoseconds;
        type.utc = utc;
        return type;
    };
    struct offer {
        data_type type;
        bool is_exact; ///< Without the leniency of a given type.
        const char* purpose;
    };
    constexpr const char* huge = "to read numbers that are too large for int64, ";
    constexpr const char* fine = "to read times that are finer than a microsecond, ";
    constexpr const char* mixed = "it has times with an offset beside times without; if those without are in UTC, ";
    for (const auto& [type, is_exact, purpose] :
         std::initializer_list<offer>{{type_id::int64, true, nullptr},
                                      {type_id::uint64, true, huge},
                                      {{type_id::decimal, 38, 0}, true, huge},
                                      {type_id::time, true, "to read times of day, "},
                                      {timestamp_type(false, false), true, nullptr},
                                      {timestamp_type(false, true), true, nullptr},
                                      {timestamp_type(true, false), true, fine},
                                      {timestamp_type(true, true), true, fine},
                                      {timestamp_type(false, true), false, mixed},
                                      {timestamp_type(true, true), false, mixed}}) {
        const bool is_related = type.id == type_id::timestamp
                                    ? rule.type.id == type.id
                                    : rule.type.id == type_id::int64 || rule.type.id == type_id::uint64;
        if (!rule.inferred && !is_related) continue;
        const std::string& format = type.id == type_id::timestamp ? rule.time_format : "";
        if (!all_fit(values, {type, is_exact, format}, hints.syntax)) continue;
        if (purpose == nullptr || (purpose == huge && all_fit(values, {type_id::float64, true}, hints.syntax)))
            return {};
        if (rule.inferred) return purpose + hints.to_give({type});
        return type.id == rule.type.id || purpose == huge ? purpose + hints.to_change_type(type) : "";
    }
    return {};
}

} // namespace

std::string column_hints::to_read(std::span<const std::string> values, const value_rule& rule) const {
    // Each reject of a read comes here, so what cannot help is not tried.
    const auto has_digit = [](const std::string& value) { return std::ranges::any_of(value, is_digit); };
    if (std::ranges::none_of(values, has_digit)) return {};
    const bool is_time = rule.type.id == type_id::date || rule.type.id == type_id::timestamp;
    std::string hint = rule.inferred || !is_time ? number_hint(values, rule, *this) : "";
    if (hint.empty()) hint = type_hint(values, rule, *this);
    return hint.empty() && (rule.inferred || is_time) ? date_hint(values, rule, *this) : hint;
}

std::string column_hints::to_give(const value_rule& rule) const {
    std::string options = report.set("schema", reporter::literal(schema{{{std::string{name}, rule.type}}}.to_string()));
    if (rule.marks) add_clause(options, " and ", set_marks(*rule.marks, *this));
    if (rule.format_is_proven) add_clause(options, " and ", set_format({&rule, 1}, false, *this));
    return options;
}

std::string column_hints::to_change_type(data_type type) const {
    return concat("change its type in ", report.option("schema"), " to ", to_string(type));
}

std::string column_hints::about_misfit(std::string_view text, const value_rule& rule, bool ends_read) const {
    const std::string type = describe(rule);
    const std::string misfit = concat(in_quotes(text), " is not ", type[0] == 'i' ? "an " : "a ", type);
    if (rule.inferred) {
        return concat(misfit, ", which the first rows suggested, and this reader cannot go back; ",
                      to_give(widen_for(text, rule, syntax)));
    }
    // Another spelling would suit this value, but only a longer clock also suits those that proved the column's.
    std::string hint = rule.format_is_proven ? "" : to_read(std::array{std::string{text}}, rule);
    if (rule.format_is_proven && rule.type.id == type_id::timestamp) {
        const value_rule wider = widen_for(text, rule, syntax);
        if (wider.format_is_proven) hint = "to read it too, " + set_format({&wider, 1}, false, *this);
    }
    if (hint.empty())
        hint =
            concat("change the type in the schema", ends_read ? ", or " + report.set("on_error", "skip or null") : "");
    const bool has_given_format = !rule.time_format.empty() && !rule.format_is_proven;
    return concat(misfit, has_given_format ? " in the format " + reporter::literal(rule.time_format) : "", "; ", hint);
}

std::string proven_spelling(const value_rule& rule) {
    if (rule.format_is_proven) return "in the format " + reporter::literal(rule.time_format);
    if (!rule.marks) return {};
    std::string marks = rule.marks->decimal == ',' && rule.type.id != type_id::int64 ? "a decimal comma" : "";
    if (!rule.marks->thousands.empty())
        add_clause(marks, " and ", in_quotes(rule.marks->thousands) + " between thousands");
    return "with " + (marks.empty() ? "a decimal point" : marks);
}

std::string describe(const value_rule& rule) {
    std::string words = to_string(rule.type);
    add_clause(words, " ", proven_spelling(rule));
    return words;
}

} // namespace millrace::detail
