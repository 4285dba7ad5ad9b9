#include "infer/hints.hpp"

#include "infer/observe.hpp"
#include "infer/policy.hpp"
#include "text/ascii.hpp"
#include "values/units.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <bit>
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

/// Gathers evidence as for an inferred column, in which a value that fits no candidate counts too.
evidence evidence_of_all(sampled_texts values, const column_terms& terms) {
    evidence facts;
    for (auto value = values.begin(); value != values.end() && facts.has_candidates(); ++value)
        observe(facts, *value, terms);
    return facts;
}

/// If the type is given, only the candidates that produce a value of that type are useful.
std::vector<value_rule> useful_candidates(const evidence& facts, sampled_texts values, const value_rule& rule,
                                          const value_syntax& syntax) {
    std::vector<value_rule> candidates = candidate_rules(facts, {syntax});
    std::erase_if(candidates, [&](const value_rule& candidate) {
        const data_type type = rule.inferred ? candidate.type : rule.type;
        return !all_fit(values, {type, rule.inferred, candidate.time_format, false, candidate.marks}, syntax);
    });
    return candidates;
}

std::string set_marks(const number_marks& marks, const column_hints& hints) {
    const value_syntax& syntax = hints.syntax;
    std::string options;
    if (marks.decimal != syntax.decimal) options = hints.report.set("decimal", reporter::literal({&marks.decimal, 1}));
    if (marks.thousands.empty() ? syntax.thousands.starts_with(marks.decimal) : marks.thousands != syntax.thousands)
        add_clause(options, " and ", hints.report.set("thousands", reporter::literal(marks.thousands)));
    return options;
}

/// The table-wide date_format may already be in use, and a column's own format overrides it. In either case the hint
/// names column_formats.
std::string set_format(std::span<const value_rule> candidates, bool has_own, const column_hints& hints) {
    std::vector<std::string> formats;
    std::string literals;
    for (const value_rule& candidate : candidates) {
        formats.push_back(candidate.time_format);
        add_clause(literals, " or ", reporter::literal(candidate.time_format));
    }
    if (!has_own && hints.syntax.date_format.empty()) return hints.report.set("date_format", literals);
    return option_wording::current().set_for_column("column_formats", hints.name, formats);
}

/// Also applies to `syntax` the options that the hint names.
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
                                                         : "to read such amounts, ";
    add_clause(hint, "; ", purpose + report.set("currency", reporter::literal(list)));
    return hint;
}

std::string marks_hint(const number_marks& marks, const column_hints& hints) {
    const std::string options = set_marks(marks, hints);
    if (options.empty() && hints.between_semicolons && marks == number_marks{})
        return "if the point is a decimal mark, " + hints.report.set("decimal", "'.'");
    if (options.empty()) return {};
    std::string condition;
    if (marks.decimal != hints.syntax.decimal)
        condition = concat("the ", marks.decimal == ',' ? "comma" : "point", " is a decimal mark");
    if (!marks.thousands.empty()) add_clause(condition, " and ", in_quotes(marks.thousands) + " separates thousands");
    return concat("if ", condition, ", ", options);
}

/// "192.168.100.200" looks like a number with points between thousands, but hardly ever is such a number.
bool is_ip_address(std::string_view text) noexcept {
    const auto take_byte = [&] { return parse_as<std::uint8_t>(take_digits(text)).has_value(); };
    const auto take_another = [&] { return take(text, '.') && take_byte(); };
    return take_byte() && take_another() && take_another() && take_another() && text.empty();
}

std::string number_hint(sampled_texts values, const value_rule& rule, const column_hints& hints) {
    value_syntax trial = hints.syntax;
    const units found = units_in(values);
    std::string hint = unit_hint(found, trial, hints.report);
    if (!rule.inferred && all_fit(values, rule, trial)) return hint;
    const column_terms terms{.syntax = trial, .between_semicolons = hints.between_semicolons};
    const evidence facts = evidence_of_all(values, terms);
    if (std::popcount(facts.currencies) > 1) return "it mixes currencies, whose amounts do not add up";
    if (!rule.inferred && (facts.currencies & ~rule.currencies) != 0 && hint.empty())
        return concat("the values before it have another currency, so ", hints.to_change_type(type_id::string));
    // Marks that the column proves need no option, which would bind the other columns too.
    if (rule.inferred && is_number(resolve(facts, terms).type.id)) return hint;
    if (rule.inferred && facts.has(evidence::bare_exponent) && (facts.numbers_with(0) & evidence::real) != 0)
        return "it may hold codes; if it holds numbers with exponents, " + hints.to_give({type_id::float64});

    std::vector<value_rule> candidates = useful_candidates(facts, values, rule, trial);
    std::erase_if(candidates, [&](const value_rule& candidate) {
        return !candidate.marks || (rule.marks && rule.marks->decimal != candidate.marks->decimal);
    });
    if (candidates.empty() || std::ranges::all_of(values, is_ip_address) || facts.has(evidence::long_plus)) return {};
    for (const value_rule& candidate : candidates) add_clause(hint, "; ", marks_hint(*candidate.marks, hints));
    return hint;
}

std::string date_hint(sampled_texts values, const value_rule& rule, const column_hints& hints) {
    const evidence facts = evidence_of_all(values, {hints.syntax});
    std::vector<value_rule> candidates = useful_candidates(facts, values, rule, hints.syntax);
    std::erase_if(candidates, [](const value_rule& candidate) { return candidate.marks.has_value(); });
    if (candidates.empty()) return {};
    const char* const purpose = candidates.size() > 1 ? "the order of its parts is ambiguous; to read such dates, "
                                : candidates[0].time_format.find("%y") != std::string::npos
                                    ? "if its years are from 1969 to 2068, "
                                    : "to read such dates, ";
    return purpose + set_format(candidates, !rule.time_format.empty(), hints);
}

/// Suggests the types that would fit these values but are never inferred from them.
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
    const auto is_local = [&](const std::string& value) {
        return fits(value, {timestamp_type(false, false), true, rule.time_format}, hints.syntax) ||
               fits(value, {timestamp_type(true, false), true, rule.time_format}, hints.syntax);
    };
    const char* const mixed = std::ranges::any_of(values, is_local)
                                  ? "it has times with an offset beside times without; if those without are in UTC, "
                                  : "it may hold spans of time; if each ends with an offset from UTC, ";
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
    // This runs for every reject of a read, so hints that cannot help are not tried.
    const auto has_digit = [](const std::string& value) { return std::ranges::any_of(value, is_digit); };
    if (std::ranges::none_of(values, has_digit)) return {};
    const bool is_time = rule.type.id == type_id::date || rule.type.id == type_id::timestamp;
    std::string hint = rule.inferred || !is_time ? number_hint(values, rule, *this) : "";
    if (hint.empty()) hint = type_hint(values, rule, *this);
    return hint.empty() && (rule.inferred || is_time) ? date_hint(values, rule, *this) : hint;
}

std::string column_hints::to_give(const value_rule& rule) const {
    return to_give_column({.name = std::string{name}, .rule = rule});
}

std::string column_hints::to_give_column(const column_shape& column) const {
    std::string options = report.set("schema", reporter::literal(schema{{column.to_field()}}.to_string()));
    add_clause(options, " and ", to_give_format(column.rule));
    return options;
}

std::string column_hints::to_give_format(const value_rule& rule) const {
    return rule.marks              ? set_marks(*rule.marks, *this)
           : rule.format_is_proven ? set_format({&rule, 1}, false, *this)
                                   : "";
}

std::string column_hints::to_change_type(data_type type) const {
    return concat("change its type in ", report.option("schema"), " to ", to_string(type));
}

std::string column_hints::about_format(const value_rule& rule, std::string_view example) const {
    return concat("read the column ", proven_format(rule), example.empty() ? "" : ", as in " + in_quotes(example),
                  ", since its values have no other reading",
                  rule.inferred ? "; to keep it as text, " + report.set("infer", "plain") : "");
}

std::string column_hints::about_misfit(std::string_view text, const value_rule& rule, bool ends_read) const {
    const std::string misfit = is_not_a(text, rule);
    // Another format would suit this value, but not the earlier values that proved the column's format.
    std::string hint = rule.format_is_proven ? "" : to_read(std::array{std::string{text}}, rule);
    if (hint.empty())
        hint =
            concat("change the type in the schema", ends_read ? ", or " + report.set("on_error", "skip or null") : "");
    const bool has_given_format = !rule.time_format.empty() && !rule.format_is_proven;
    return concat(misfit, has_given_format ? " in the format " + reporter::literal(rule.time_format) : "", "; ", hint);
}

std::string proven_format(const value_rule& rule) {
    if (rule.format_is_proven) return "in the format " + reporter::literal(rule.time_format);
    if (!rule.marks) return {};
    std::string marks = rule.marks->decimal == ',' && rule.type.id != type_id::int64 ? "a decimal comma" : "";
    if (!rule.marks->thousands.empty())
        add_clause(marks, " and ", in_quotes(rule.marks->thousands) + " between thousands");
    return "with " + (marks.empty() ? "a decimal point" : marks);
}

std::string is_not_a(std::string_view text, const value_rule& rule) {
    const std::string type = describe(rule);
    return concat(in_quotes(text), " is not ", type[0] == 'i' ? "an " : "a ", type);
}

std::string describe(const value_rule& rule) {
    std::string words = to_string(rule.type);
    add_clause(words, " ", proven_format(rule));
    return words;
}

} // namespace millrace::detail
