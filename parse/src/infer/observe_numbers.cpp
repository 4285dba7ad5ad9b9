#include "infer/observe.hpp"
#include "text/ascii.hpp"
#include "values/numbers.hpp"

#include <millrace/parse/text/parse_as.hpp>

namespace millrace::detail {
namespace {

/// What one pair of marks makes of a text.
struct number_facts {
    std::uint32_t kinds = 0;
    std::uint32_t seen = 0;
    evidence::digit_counts digits{};
};

/// The parts of a number as a C program writes it.
struct number_parts {
    explicit number_parts(std::string_view text) noexcept : rest{text} {
        sign = take(rest, '-') ? '-' : take(rest, '+') ? '+' : '\0';
        whole = take_digits(rest);
        has_point = take(rest, '.');
        fraction = take_digits(rest);
    }

    /// Whether the text is a number so short that a double certainly holds it, with no further test.
    [[nodiscard]] bool is_short() const noexcept {
        const std::size_t digits = whole.size() + fraction.size();
        if (!rest.empty() || digits == 0 || digits > 30) return false;
        if (digits <= 15 || !has_point) return digits <= 15;
        return (whole == "0" ? fraction.size() - std::min(fraction.find_first_not_of('0'), fraction.size()) : digits) <=
               17;
    }

    std::string_view rest;
    char sign;
    std::string_view whole;
    bool has_point;
    std::string_view fraction;
};

number_facts facts_of(std::string_view plain, const number_parts& parts) {
    const auto reads = [&](type_id type) {
        return fits(plain, {.type = type, .inferred = true, .plus_is_sign = true}, plain_syntax);
    };
    if (parts.whole.size() > 1 && parts.whole.front() == '0') return {};
    if (parts.whole.empty() && parts.fraction.empty()) return {reads(type_id::float64) ? evidence::real : 0U};

    number_facts facts{evidence::exact, evidence::digit};
    int exponent = 0;
    if (parts.is_short()) {
        facts.kinds |= parts.has_point ? evidence::real : evidence::number;
    } else if (parts.rest.empty()) {
        facts.kinds |=
            (reads(type_id::int64) ? evidence::integer : 0U) | (reads(type_id::float64) ? evidence::real : 0U);
        if (parts.has_point && (facts.kinds & evidence::real) == 0) facts.seen |= evidence::long_fraction;
    } else if (reads(type_id::float64)) {
        facts.kinds |= evidence::real;
        exponent = parse_as<std::int16_t>(parts.rest.substr(1)).value_or(0);
        if (!parts.has_point)
            facts.seen |=
                parts.sign == 0 && is_digit(parts.rest[1]) ? evidence::bare_exponent : evidence::signed_exponent;
    } else {
        return {};
    }
    if (parts.sign == '-') facts.seen |= evidence::negative;
    if (may_be_phone_number(plain)) facts.seen |= evidence::long_plus;
    const auto count = [](std::ptrdiff_t digits) {
        return static_cast<std::uint8_t>(std::clamp<std::ptrdiff_t>(digits, 0, 99));
    };
    facts.digits = {count((parts.whole == "0" ? 0 : std::ssize(parts.whole)) + exponent),
                    count(std::ssize(parts.fraction) - exponent)};
    return facts;
}

number_facts facts_with(std::string_view text, std::size_t marks, const column_terms& terms) {
    value_rule rule{terms.given.value_or(type_id::float64), !terms.given};
    if (marks != 0) rule.marks = {candidate_marks[marks].first, std::string{candidate_marks[marks].second}};
    if (terms.given) return {fits(text, rule, terms.syntax) ? evidence::number : 0U};
    if (const number_parts parts{text}; parts.is_short() && (!parts.has_point || rule.decimal(terms.syntax) == '.'))
        return facts_of(text, parts);
    std::string plain;
    return append_plain_form(text, rule, terms.syntax, plain) ? facts_of(plain, number_parts{plain}) : number_facts{};
}

/// The runs of digits in a text, and the marks between them.
struct digit_groups {
    explicit digit_groups(std::string_view text) noexcept {
        for (take(text, '+');; text.remove_prefix(1)) {
            const std::string_view group = take_digits(text);
            if (++count == 1) first_size = group.size();
            has_leading_zero = has_leading_zero || (group.size() > 1 && group.front() == '0');
            are_all_triples = are_all_triples && group.size() == 3;
            are_all_bytes = are_all_bytes && parse_as<std::uint8_t>(group).has_value();
            has_other_bytes = has_other_bytes || group.empty();
            last_size = group.size();
            if (text.empty()) break;
            has_other_bytes = has_other_bytes || (mark != 0 && mark != text.front());
            mark = text.front();
        }
    }

    /// Matches "612 345 678" and "192.168.100.200". The values of a code all have one shape, whereas amounts vary.
    [[nodiscard]] bool resembles_code() const noexcept {
        if (has_other_bytes || (mark != '.' && mark != ' ')) return false;
        return (are_all_triples && count >= 3) || (are_all_bytes && count == 4 && mark == '.');
    }

    /// Whether the text cannot be a list such as 1,3 or 101,102,103, nor a version such as 1.100.200.
    [[nodiscard]] bool is_amount(bool between_semicolons) const noexcept {
        if (has_other_bytes || has_leading_zero) return true;
        if (mark == ',') return !are_all_triples && (between_semicolons || (last_size == 3 && first_size < 3));
        return between_semicolons || (count == 2 && (last_size != 3 || first_size > 3));
    }

    std::size_t count = 0;
    std::size_t first_size = 0;
    std::size_t last_size = 0;
    char mark = 0;
    bool has_leading_zero = false;
    bool has_other_bytes = false; ///< A sign, a unit, or marks of two kinds.
    bool are_all_triples = true;
    bool are_all_bytes = true;
};

/// The points in "Rs.750" and "5 kr." end abbreviations, so they do not count.
bool has_point_at_digit(std::string_view text) noexcept {
    for (std::size_t at = text.find('.'); at != std::string_view::npos; at = text.find('.', at + 1)) {
        if (at == 0 || !is_letter(text[at - 1])) return true;
    }
    return false;
}

std::uint32_t flags_of_shape(std::string_view text, bool has_mark, const evidence& so_far, const column_terms& terms) {
    std::uint32_t seen = terms.between_semicolons ? evidence::semicolons : evidence::other_delimiter;
    if (has_mark) seen |= evidence::mark;
    if (so_far.has(evidence::no_code) && (!has_mark || so_far.has(evidence::amount))) return seen;
    const digit_groups groups{text};
    if (!groups.resembles_code()) seen |= evidence::no_code;
    if (has_mark && groups.is_amount(terms.between_semicolons)) seen |= evidence::amount;
    return seen;
}

} // namespace

void try_numbers(std::string_view text, const evidence& so_far, const column_terms& terms, evidence& found) {
    if (!may_be_number(text, terms.syntax)) return;
    bool has_point = false;
    bool has_comma = false;
    bool has_other_mark = false;
    for (const char byte : text) {
        has_point |= byte == '.';
        has_comma |= byte == ',';
        has_other_mark |= byte == ' ' || byte == '\'' || static_cast<unsigned char>(byte) >= 0x80;
    }
    // A thousands mark that the text lacks makes no difference, so most candidates share their result.
    std::array<std::optional<number_facts>, 2> ungrouped;
    for (std::size_t marks = 0; marks < candidate_marks.size(); ++marks) {
        if (so_far.numbers_with(marks) == 0) continue;
        const auto [decimal, thousands] = candidate_marks[marks];
        const std::size_t side = (marks == 0 ? terms.syntax.decimal : decimal) == '.' ? 0 : 1;
        const bool may_be_grouped = marks == 0         ? !terms.syntax.thousands.empty()
                                    : thousands == "." ? has_point
                                    : thousands == "," ? has_comma
                                                       : !thousands.empty() && has_other_mark;
        std::optional<number_facts>& shared = ungrouped[has_point || has_comma ? side : 0];
        if (!may_be_grouped && !shared) shared = facts_with(text, marks, terms);
        const number_facts facts = may_be_grouped ? facts_with(text, marks, terms) : *shared;
        if (facts.kinds == 0) continue;
        found.kinds |= facts.kinds << (3 * marks);
        found.seen |= facts.seen;
        found.digits_with(marks) = facts.digits;
    }
    if (found.kinds == 0) return;
    found.seen |= flags_of_shape(text, has_comma || (has_point && has_point_at_digit(text)), so_far, terms);
    found.currencies = currency_of(text, terms.syntax);
}

evidence evidence_of_json_number(std::string_view text) {
    const number_facts facts = facts_of(text, number_parts{text});
    evidence found{.kinds = facts.kinds, .seen = evidence::value | (facts.seen & evidence::long_fraction)};
    found.digits[0] = facts.digits;
    return found;
}

} // namespace millrace::detail
