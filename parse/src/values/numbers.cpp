#include "values/numbers.hpp"

#include "text/ascii.hpp"

#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace millrace::detail {
namespace {

std::string_view without_sign(std::string_view number) noexcept {
    return number.starts_with('-') || number.starts_with('+') ? number.substr(1) : number;
}

/// Returns whether converting a number would lose part of its text: leading zeros, or the plus of a phone number.
bool is_code(std::string_view number, const value_rule& rule) noexcept {
    const std::string_view digits = without_sign(number);
    if (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) return true;
    return !rule.plus_is_sign && may_be_phone_number(number);
}

bool float_would_round(std::string_view number) noexcept {
    if (number.size() < 16 || !is_integer(number)) return false;
    const auto magnitude = parse_as<std::int64_t>(without_sign(number));
    if (!magnitude) return true;
    const auto bits = static_cast<std::uint64_t>(*magnitude);
    return 64 - std::countl_zero(bits) - std::countr_zero(bits) > std::numeric_limits<double>::digits;
}

/// Returns whether a number with a point has more than 17 significant digits, which are not the digits of `value`
/// itself.
bool has_more_digits(std::string_view number, double value) noexcept {
    constexpr std::size_t most_rounded_digits = 17;
    const std::size_t point = number.find('.');
    const std::size_t first = number.find_first_not_of("0.");
    if (point == std::string_view::npos || first == std::string_view::npos) return false;
    const std::size_t last = number.find_last_not_of("0.");
    if (last - first + (first < point && point < last ? 0 : 1) <= most_rounded_digits) return false;

    std::array<char, 1400> own{}; // A double has at most 309 digits before its point, and 1,074 after it.
    const std::size_t places = last > point ? last - point : 0;
    if (places > 1074) return true;
    const auto printed = std::to_chars(own.data(), own.data() + own.size(), std::abs(value), std::chars_format::fixed,
                                       static_cast<int>(places));
    return strip_left({own.data(), printed.ptr}, "0") != strip_left(number.substr(0, std::max(last + 1, point)), "0");
}

/// Parses a double for an inferred column. Returns nothing if the double would differ from the number in the text.
std::optional<double> parse_faithful_double(std::string_view number) noexcept {
    const std::optional<double> value = parse_as<double>(number);
    if (!value || float_would_round(number)) return std::nullopt;
    number = without_sign(number);
    if (!is_digit(number.front()) && number.front() != '.') return value; // The text is inf or nan.
    if (std::isinf(*value)) return std::nullopt;
    if (*value != 0 && number.size() <= 18) return value;
    const std::string_view digits = number.substr(0, number.find_first_of("eE"));
    if (*value == 0 && digits.find_first_not_of("0.") != std::string_view::npos) return std::nullopt;
    return digits.size() == number.size() && has_more_digits(number, *value) ? std::nullopt : value;
}

std::optional<decimal> parse_decimal(std::string_view number, data_type type) noexcept {
    const bool negative = number.starts_with('-');
    number = without_sign(number);
    const std::string_view whole = take_digits(number);
    const std::string_view fraction = take(number, '.') ? take_digits(number) : "";
    std::optional<std::int16_t> exponent = 0;
    if (take(number, 'e') || take(number, 'E')) exponent = parse_as<std::int16_t>(std::exchange(number, {}));
    const auto count = static_cast<std::ptrdiff_t>(whole.size() + fraction.size());
    if (!number.empty() || !exponent || count == 0) return std::nullopt;

    __extension__ using wide = unsigned __int128;
    wide unscaled = 0;
    unsigned significant = 0;
    const std::ptrdiff_t kept = std::ssize(whole) + *exponent + type.scale;
    for (std::ptrdiff_t at = 0; at < count || (at < kept && unscaled != 0); ++at) {
        const char digit = at >= count ? '0' : at < std::ssize(whole) ? whole[at] : fraction[at - whole.size()];
        if (at >= kept) {
            if (digit != '0') return std::nullopt; // The value would have to be rounded.
            continue;
        }
        if ((unscaled != 0 || digit != '0') && ++significant > type.precision) return std::nullopt;
        unscaled = unscaled * 10 + static_cast<unsigned>(digit - '0');
    }
    if (negative) unscaled = 0 - unscaled;
    return decimal{static_cast<std::uint64_t>(unscaled), static_cast<std::int64_t>(unscaled >> 64U)};
}

/// A whole number may be written "12.0", where the caller asked for integers.
template <class T>
std::optional<T> parse_whole(std::string_view number, bool inferred) noexcept {
    const std::size_t point = inferred ? std::string_view::npos : number.find('.');
    if (point != std::string_view::npos && number.find_first_not_of('0', point + 1) != std::string_view::npos)
        return std::nullopt;
    return parse_as<T>(number.substr(0, point));
}

template <std::floating_point T>
std::optional<T> parse_given_float(std::string_view number, const value_syntax& syntax) noexcept {
    const std::optional<T> value = parse_as<T>(number);
    const bool overflows = value && std::isinf(*value) && std::ranges::any_of(number, is_digit);
    return overflows && syntax.refuses_overflow ? std::nullopt : value;
}

bool convert_plain_number(std::string_view text, const value_rule& rule, const value_syntax& syntax,
                          value_slot& value) noexcept {
    if (rule.inferred && is_code(text, rule)) return false;
    switch (rule.type.id) {
    case type_id::int32: return store(parse_whole<std::int32_t>(text, rule.inferred), value);
    case type_id::int64: return store(parse_whole<std::int64_t>(text, rule.inferred), value);
    case type_id::uint64: return store(parse_whole<std::uint64_t>(text, rule.inferred), value);
    case type_id::float32: return store(parse_given_float<float>(text, syntax), value);
    case type_id::float64:
        return store(rule.inferred ? parse_faithful_double(text) : parse_given_float<double>(text, syntax), value);
    default: return store(parse_decimal(text, rule.type), value);
    }
}

} // namespace

bool may_be_phone_number(std::string_view number) noexcept {
    constexpr std::size_t fewest_digits = 7;
    return number.starts_with('+') && number.size() > fewest_digits && is_integer(number);
}

bool convert_number(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value) {
    if (!may_be_number(text, syntax)) return false;
    if (rule.decimal(syntax) == '.' && convert_plain_number(text, rule, syntax, value)) return true;
    if ((currency_of(text, syntax) & ~rule.currencies) != 0) return false;
    std::string plain;
    return append_plain_form(text, rule, syntax, plain) && convert_plain_number(plain, rule, syntax, value);
}

} // namespace millrace::detail
