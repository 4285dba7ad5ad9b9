#include "infer/policy.hpp"

#include "infer/observe.hpp"
#include "values/time_formats.hpp"

#include <bit>

namespace millrace::detail {
namespace {

constexpr std::uint8_t inferred_precision = 38;

value_rule text_rule() { return {type_id::string, true}; }
bool is_text_rule(const value_rule& rule) noexcept { return rule.type.id == type_id::string; }

/// Returns the narrowest rule that uses entry number `marks` of candidate_marks, or the rule for text if no number
/// fits.
value_rule number_rule(const evidence& facts, std::size_t marks, const column_terms& terms) {
    value_rule rule{terms.given.value_or(type_id::string), !terms.given};
    if (marks != 0) rule.marks = {candidate_marks[marks].first, std::string{candidate_marks[marks].second}};
    if (terms.syntax.currencies.size() > 1) rule.currencies = facts.currencies;
    if (terms.given) return rule;
    rule.plus_is_sign = facts.has(evidence::long_plus);
    const std::uint32_t left = facts.numbers_with(marks);
    const auto [whole, fraction] = facts.digits_with(marks);
    if ((left & evidence::integer) != 0) {
        rule.type = type_id::int64;
    } else if ((left & evidence::real) != 0) {
        rule.type = type_id::float64;
    } else if (left != 0 && facts.has(evidence::long_fraction) && whole + fraction <= inferred_precision) {
        rule.type = {type_id::decimal, inferred_precision, fraction};
    }
    return rule;
}

/// The entries of candidate_marks, after the first, that give different values: at most one for each decimal mark.
std::vector<std::size_t> distinct_marks(const evidence& facts) {
    std::vector<std::size_t> found;
    for (std::size_t marks = 1; marks < candidate_marks.size(); ++marks) {
        if (facts.numbers_with(marks) == 0) continue;
        // Without a point or a comma in any value, the decimal mark makes no difference.
        if (found.empty() ||
            (facts.has(evidence::mark) && candidate_marks[found.back()].first != candidate_marks[marks].first))
            found.push_back(marks);
    }
    return found;
}

value_rule time_rule(const evidence& facts, std::uint64_t candidate, const column_terms& terms) {
    value_rule rule{terms.given.value_or(type_id::timestamp), !terms.given};
    if (candidate == evidence::given_day) {
        rule.time_format = terms.time_format.empty() ? terms.syntax.date_format : terms.time_format;
    } else if (candidate != evidence::iso_day) {
        rule.time_format = common_day_formats()[std::countr_zero(candidate / evidence::first_common_day)];
        rule.time_format += facts.clock_format();
        rule.format_is_proven = true;
    }
    const bool mixes_zones = facts.has(evidence::offset) && facts.has(evidence::local);
    if (terms.given) {
        rule.checks_offsets = rule.type.id == type_id::timestamp && !rule.type.utc && !mixes_zones;
        if (rule.checks_offsets) rule.type.utc = facts.has(evidence::offset);
        return rule;
    }
    if (mixes_zones || (facts.has(evidence::nanoseconds) && facts.has(evidence::past_nanoseconds))) return text_rule();
    if (!facts.has(evidence::clock)) rule.type = type_id::date;
    rule.type.utc = facts.has(evidence::offset);
    rule.type.nanoseconds = facts.has(evidence::nanoseconds);
    return rule;
}

/// Whether an inferred format would give some value a different meaning from the one that the options specify.
bool goes_against_options(const value_rule& rule, const value_syntax& syntax) {
    if (!syntax.proves) return true;
    if (!rule.marks) return swaps_day_and_month(rule.time_format, syntax.date_format);
    const auto& [decimal, thousands] = *rule.marks;
    const bool uses_decimal = rule.type.id != type_id::int64 || thousands == "," || thousands == ".";
    if ((syntax.decimal == ',' || syntax.names_decimal) && decimal != syntax.decimal && uses_decimal) return true;
    return !syntax.thousands.empty() &&
           (thousands.empty() ? syntax.thousands[0] == decimal : thousands != syntax.thousands);
}

/// Between semicolons, 1.250 is just as likely to mean 1250, until some value shows that the point is a decimal mark.
bool doubts_point(const evidence& facts, const column_terms& terms) {
    const value_syntax& syntax = terms.syntax;
    if (terms.point_is_shown) return false;
    return syntax.proves && syntax.decimal == '.' && !syntax.names_decimal && syntax.thousands.empty() &&
           facts.has(evidence::semicolons) && !facts.has(evidence::point_shown) && distinct_marks(facts).size() > 1;
}

/// Whether the values may as well be words, phone numbers, lot numbers, lists or versions.
bool may_be_no_numbers(const evidence& facts, const value_rule& rule) noexcept {
    if (!facts.has(evidence::digit) || std::popcount(facts.currencies) > 1) return true;
    if (facts.has(evidence::long_plus) && !facts.has(evidence::negative)) return true;
    if (facts.has(evidence::bare_exponent) && !facts.has(evidence::mark | evidence::signed_exponent)) return true;
    if (!rule.marks) return false;
    const bool has_list_marks = rule.marks->thousands != " " && rule.marks->thousands != "'";
    return !facts.has(evidence::no_code) || (has_list_marks && !facts.has(evidence::amount));
}

/// Returns the entry of candidate_marks that the policy chooses, if it chooses any.
std::optional<std::size_t> choose_marks(const evidence& facts, const column_terms& terms) {
    if (facts.numbers_with(0) != 0) return doubts_point(facts, terms) ? std::nullopt : std::optional<std::size_t>{0};
    const std::vector<std::size_t> left = distinct_marks(facts);
    if (left.size() != 1 || goes_against_options(number_rule(facts, left[0], terms), terms.syntax)) return std::nullopt;
    return left[0];
}

/// Returns the bit of `days` that the policy chooses, if it chooses any.
std::optional<std::uint64_t> choose_day(const evidence& facts, const column_terms& terms) {
    for (const std::uint64_t usual : {evidence::given_day, evidence::iso_day}) {
        if ((facts.days & usual) != 0) return usual;
    }
    if (!std::has_single_bit(facts.days) || !facts.has(evidence::likely_year)) return std::nullopt;
    const value_rule rule = time_rule(facts, facts.days, terms);
    const bool needs_century = rule.time_format.find("%y") != std::string::npos;
    return needs_century || goes_against_options(rule, terms.syntax) ? std::nullopt : std::optional{facts.days};
}

/// If the evidence proves no format, a column of a given type uses the format that the options name.
value_rule resolve_given(const evidence& facts, const column_terms& terms) {
    // JSON strings never prove a format.
    if (facts.has(evidence::json) && is_day_or_timestamp(terms.given->id))
        return time_rule(facts, terms.time_format.empty() ? evidence::iso_day : evidence::given_day, terms);
    if (facts.has(evidence::json)) return {*terms.given};
    if (is_number(terms.given->id)) return number_rule(facts, choose_marks(facts, terms).value_or(0), terms);
    if (!is_day_or_timestamp(terms.given->id)) return {*terms.given};
    return time_rule(facts, choose_day(facts, terms).value_or(evidence::given_day), terms);
}

value_rule resolve_json(const evidence& facts) {
    if ((facts.kinds & evidence::boolean) != 0) return {type_id::boolean, true};
    if ((facts.kinds & evidence::json_string) != 0) return {type_id::string, true};
    if ((facts.kinds & evidence::list) != 0) return {type_id::list, true};
    if ((facts.kinds & evidence::structure) != 0) return {type_id::structure, true};
    const value_rule rule = number_rule(facts, 0, {plain_syntax});
    return is_text_rule(rule) ? value_rule{type_id::json, true} : rule;
}

} // namespace

value_rule resolve(const evidence& facts, const column_terms& terms) {
    if (terms.given) return resolve_given(facts, terms);
    if (!(facts.has(evidence::json) ? terms.syntax.infers_json : terms.syntax.infers)) return {type_id::string};
    if (!facts.has(evidence::value)) return text_rule();
    if (facts.has(evidence::json)) return resolve_json(facts);
    if ((facts.kinds & evidence::boolean) != 0) return {type_id::boolean, true};
    if ((facts.days & evidence::given_day) != 0 || facts.kinds == 0) {
        const std::optional<std::uint64_t> day = choose_day(facts, terms);
        return day ? time_rule(facts, *day, terms) : text_rule();
    }
    const std::optional<std::size_t> marks = choose_marks(facts, terms);
    const value_rule rule = marks ? number_rule(facts, *marks, terms) : text_rule();
    return is_text_rule(rule) || may_be_no_numbers(facts, rule) ? text_rule() : rule;
}

std::vector<value_rule> candidate_rules(const evidence& facts, const column_terms& terms) {
    std::vector<value_rule> rules;
    if (!facts.has(evidence::value)) return rules;
    for (const std::size_t marks : distinct_marks(facts)) rules.push_back(number_rule(facts, marks, terms));
    for (std::uint64_t left = facts.days & ~(evidence::first_common_day - 1); left != 0; left &= left - 1)
        rules.push_back(time_rule(facts, std::uint64_t{1} << std::countr_zero(left), terms));
    std::erase_if(rules, is_text_rule);
    return rules;
}

std::vector<value_rule> rules_of_times(const evidence& facts, const column_terms& terms) {
    if (!facts.has(evidence::likely_year)) return {};
    // Where some times have an offset and some do not, the rules take both, as a given type does.
    const bool mixes_zones = facts.has(evidence::offset) && facts.has(evidence::local);
    evidence of_one_zone = facts;
    if (mixes_zones) of_one_zone.seen &= ~evidence::local;
    std::vector<value_rule> rules;
    for (std::uint64_t left = facts.days; left != 0; left &= left - 1) {
        rules.push_back(time_rule(of_one_zone, std::uint64_t{1} << std::countr_zero(left), terms));
        rules.back().inferred = !mixes_zones;
    }
    return rules;
}

bool is_undecided(const evidence& facts, const column_terms& terms) {
    if (is_final(facts, terms) || !facts.has(evidence::value)) return !terms.given && !is_final(facts, terms);
    if (facts.has(evidence::json) || !terms.syntax.proves) return false;
    return !choose_day(facts, terms) && !choose_marks(facts, terms) && candidate_rules(facts, terms).size() > 1;
}

bool files_disagree(const evidence& facts, const column_terms& terms) {
    if (!facts.has_candidates()) return true;
    // The thousands mark that one program writes says nothing about a 1.234 that another program wrote.
    if (!facts.has(evidence::semicolons) || !facts.has(evidence::other_delimiter)) return false;
    return facts.numbers_with(0) == 0 || doubts_point(facts, terms);
}

evidence without_format(const evidence& facts, const column_terms& terms) {
    if (!facts.has(evidence::value)) return {};
    const value_rule rule = resolve(facts, terms);
    evidence plain = evidence_of_text();
    plain.seen = facts.seen & ~(evidence::semicolons | evidence::other_delimiter);
    plain.currencies = facts.currencies;
    if (is_day_or_timestamp(rule.type.id)) plain.days = evidence::iso_day;
    if (is_number(rule.type.id)) {
        const std::size_t marks = choose_marks(facts, terms).value_or(0);
        plain.kinds = facts.numbers_with(marks);
        plain.digits_with(0) = facts.digits_with(marks);
    }
    return merge(plain, {});
}

bool needs_every_value(const evidence& facts, const value_rule& rule, const column_terms& terms) {
    if (is_final(facts, terms) || facts.has(evidence::json)) return false;
    if (is_text_rule(rule) || (rule.inferred && rule.type.id == type_id::decimal)) return true;
    if (!terms.syntax.proves) return false;
    if (!facts.has(evidence::value) || resolve(facts, terms) != rule) return true;
    // A rule that parses fractions accepts the very value that would rule out the other decimal mark, so no misfit
    // would report that value.
    const bool reads_fractions =
        rule.type.id == type_id::float32 || rule.type.id == type_id::float64 || rule.type.id == type_id::decimal;
    return reads_fractions && (!facts.has(evidence::mark) || distinct_marks(facts).size() > 1);
}

} // namespace millrace::detail
