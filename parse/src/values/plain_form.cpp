#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "values/numbers.hpp"

#include <millrace/parse/text/strip.hpp>

#include <array>

namespace millrace::detail {
namespace {

/// These are the hyphen, the typographic minus, and the en dash that word processors put in its place.
constexpr std::array<std::string_view, 3> minus_signs{"-", "\u2212", "\u2013"};

bool take_minus(std::string_view& text) noexcept {
    return std::ranges::any_of(minus_signs, [&](std::string_view sign) { return take_prefix(text, sign); });
}

/// A price may have dashes in place of its cents: 5,- and 5.-- are five, and not minus five.
bool is_dash_for_cents(std::string_view after_mark) noexcept {
    return take_minus(after_mark) && (after_mark.empty() || (take_minus(after_mark) && after_mark.empty()));
}

/// Parses the signs and units around the digits of a number. Each may occur once, in any order: -$7.50, $-7.50,
/// ($7.50), $(7.50), 7,50- €, 5 %.
class number_dress {
public:
    number_dress(std::string_view& text, const value_syntax& syntax) noexcept {
        const bool is_money = !syntax.currencies.empty();
        while (take_sign(text, is_money) || take_unit(text, syntax)) {
            if (is_money || percent) text = without_blanks(text);
        }
    }

    char sign = 0;
    std::string_view currency;
    bool percent = false;

private:
    bool take_sign(std::string_view& text, bool is_money) noexcept {
        if (sign != 0) return false;
        if (take_minus(text) || (is_money && take_accountants_minus(text))) {
            sign = '-';
        } else if (take(text, '+')) {
            sign = '+';
        }
        return sign != 0;
    }

    static bool take_accountants_minus(std::string_view& text) noexcept {
        if (text.starts_with('(') && text.ends_with(')')) {
            text = text.substr(1, text.size() - 2);
            return true;
        }
        const std::size_t mark = text.find_last_of(".,");
        if (mark != std::string_view::npos && is_dash_for_cents(text.substr(mark + 1))) return false;
        return std::ranges::any_of(minus_signs, [&](std::string_view minus) { return take_affix(text, minus); });
    }

    bool take_unit(std::string_view& text, const value_syntax& syntax) noexcept {
        if (!currency.empty() || percent) return false;
        const auto found = std::ranges::find_if(syntax.currencies, [&](const std::string& unit) {
            // The point of Rs.750 ends an abbreviation, and the point of $.75 does not.
            const bool is_cut_short =
                is_letter(unit.back()) && text.starts_with(unit) && text.substr(unit.size()).starts_with('.');
            return !is_cut_short && take_affix(text, unit);
        });
        if (found != syntax.currencies.end()) currency = *found;
        percent = currency.empty() && syntax.percent && take_affix(text, "%");
        return !currency.empty() || percent;
    }
};

bool take_group_mark(std::string_view& text, std::string_view mark) noexcept {
    if (take_prefix(text, mark)) return true;
    if (mark == "'") return take_prefix(text, "\u2019");
    return mark == " " && (take_prefix(text, no_break_space) || take_prefix(text, narrow_no_break_space) ||
                           take_prefix(text, "\u2009"));
}

/// Groups have three digits, or two before the last group as in India, so that "1,5" is never read as 15.
bool take_whole_part(std::string_view& text, std::string_view mark, bool may_have_pairs, std::string& plain) {
    std::string_view group = take_digits(text);
    plain += group;
    if (group.empty() || group.size() > 3 || group[0] == '0') return true;
    std::size_t last_size = 3;
    while (take_group_mark(text, mark)) {
        group = take_digits(text);
        last_size = group.size();
        if (last_size != 3 && !(last_size == 2 && may_have_pairs)) return false;
        plain += group;
    }
    return last_size == 3;
}

/// Fortran writes D for E. Only Fortran's full form is inferred, since "12D4" is more likely a code.
bool take_exponent(std::string_view& text, bool has_point, const value_rule& rule, const value_syntax& syntax,
                   std::string& plain) {
    const char letter = text.empty() ? '\0' : to_lower(text[0]);
    if (letter != 'e' && letter != 'd') return true;
    text.remove_prefix(1);
    const char* const sign = take_minus(text) ? "-" : take(text, '+') ? "+" : "";
    plain.append("e").append(sign);
    return letter == 'e' || !rule.inferred || (syntax.proves && has_point && *sign != 0);
}

/// Moves the point two places to the left. Dividing the value instead would round it twice.
void take_hundredths(std::string& plain, std::size_t start, std::size_t point) {
    const std::size_t zeros = 3 - std::min<std::size_t>(point - start, 3);
    if (point < plain.size()) plain.erase(point, 1);
    plain.insert(start, zeros, '0').insert(point + zeros - 2, 1, '.');
}

} // namespace

bool may_be_number(std::string_view text, const value_syntax& syntax) noexcept {
    if (text.empty() || !syntax.currencies.empty() || syntax.percent || is_digit(text[0])) return true;
    const char first = to_lower(text[0]);
    if (first == 'i' || first == 'n') return text.size() <= std::string_view{"infinity"}.size();
    return first == '+' || first == '-' || first == '.' || first == ',' || first == minus_signs.back()[0];
}

std::uint32_t currency_of(std::string_view text, const value_syntax& syntax) noexcept {
    if (syntax.currencies.size() < 2) return 0;
    const std::string_view sign = strip_right(number_dress{text, syntax}.currency, ".");
    if (sign.empty()) return 0;
    // "Rs" and "Rs." are the same currency.
    const auto is_same = [&](std::string_view other) { return strip_right(other, ".") == sign; };
    const std::ptrdiff_t place = std::ranges::find_if(syntax.currencies, is_same) - syntax.currencies.begin();
    return 1U << std::min<std::ptrdiff_t>(place, 31);
}

bool append_plain_form(std::string_view text, const value_rule& rule, const value_syntax& syntax, std::string& plain) {
    const number_dress dress{text, syntax};
    if (text.empty() && !dress.currency.empty() && dress.sign == '-') { // Spreadsheets format zero like this.
        plain += '0';
        return true;
    }
    const bool keeps_plus = dress.currency.empty() && text.find(',') == std::string_view::npos;
    if (dress.sign == '-' || (dress.sign == '+' && keeps_plus)) plain += dress.sign;
    const std::size_t start = plain.size();
    const std::string_view thousands = rule.thousands(syntax);
    if (!take_whole_part(text, thousands, !rule.marks || thousands == ",", plain)) return false;
    const std::size_t point = plain.size();
    const bool has_point = take(text, rule.decimal(syntax));
    if (has_point && !syntax.currencies.empty() && is_dash_for_cents(text)) text = "0";
    if (has_point) plain.append(".").append(take_digits(text));
    if (plain.size() == start + (has_point ? 1 : 0)) { // With no digit, only inf or nan can be valid.
        plain += text;
        return dress.currency.empty() && !dress.percent && !text.empty() && to_lower(text[0]) >= 'a';
    }
    if (dress.percent) take_hundredths(plain, start, point);
    if (!take_exponent(text, has_point, rule, syntax, plain)) return false;
    plain += text;
    return std::ranges::all_of(text, is_digit);
}

} // namespace millrace::detail
