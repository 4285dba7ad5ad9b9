#include "values/values.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "values/times.hpp"

#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <cstring>

namespace millrace::detail {
namespace {

template <class T>
bool store(const std::optional<T>& parsed, value_slot& value) noexcept {
    if (parsed) std::memcpy(value.bytes, &*parsed, sizeof(T));
    return parsed.has_value();
}

bool take_group_mark(std::string_view& text, std::string_view mark) noexcept {
    return take_prefix(text, mark) ||
           (mark == " " && (take_prefix(text, no_break_space) || take_prefix(text, narrow_no_break_space)));
}

constexpr std::string_view minus_sign = "\u2212";

/// Respells a number with a point and no groups. Groups have three digits, or two before the last
/// as in India, so that "1,5" is never read as 15.
bool respell(std::string_view text, const value_syntax& syntax, std::string& plain) {
    if (take(text, '-') || take_prefix(text, minus_sign)) {
        plain += '-';
    } else if (take(text, '+')) {
        plain += '+';
    }
    std::string_view group = take_digits(text);
    plain += group;
    if (!group.empty() && group.size() <= 3 && group[0] != '0') {
        std::size_t last_size = 3;
        while (take_group_mark(text, syntax.thousands)) {
            group = take_digits(text);
            last_size = group.size();
            if (last_size != 2 && last_size != 3) return false;
            plain += group;
        }
        if (last_size != 3) return false;
    }
    if (take(text, syntax.decimal)) plain += '.';
    plain += text;
    return text.find('.') == std::string_view::npos;
}

std::string_view without_sign(std::string_view number) noexcept {
    return number.starts_with('-') || number.starts_with('+') ? number.substr(1) : number;
}

bool is_code(std::string_view number) noexcept {
    number = without_sign(number);
    return number.size() > 1 && number[0] == '0' && is_digit(number[1]);
}

bool float_would_round(std::string_view number) noexcept {
    if (number.size() < 16 || !is_integer(number)) return false;
    const auto magnitude = parse_as<std::int64_t>(without_sign(number));
    if (!magnitude) return true;
    const auto bits = static_cast<std::uint64_t>(*magnitude);
    return 64 - std::countl_zero(bits) - std::countr_zero(bits) > std::numeric_limits<double>::digits;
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
            if (digit != '0') return std::nullopt; // It would have to be rounded.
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

bool convert_number(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value) {
    std::string plain;
    if (syntax.decimal != '.' || !syntax.thousands.empty() || text.starts_with(minus_sign)) {
        if (!respell(text, syntax, plain)) return false;
        text = plain;
    }
    if (rule.inferred && is_code(text)) return false;
    switch (rule.type.id) {
    case type_id::int32: return store(parse_whole<std::int32_t>(text, rule.inferred), value);
    case type_id::int64: return store(parse_whole<std::int64_t>(text, rule.inferred), value);
    case type_id::float32: return store(parse_as<float>(text), value);
    case type_id::float64: return !(rule.inferred && float_would_round(text)) && store(parse_as<double>(text), value);
    default: return store(parse_decimal(text, rule.type), value);
    }
}

std::optional<bool> parse_bool(std::string_view text, bool inferred) noexcept {
    const auto is = [&](std::string_view word) { return equal_but_for_case(text, word); };
    if (is("true") || (!inferred && (is("1") || is("t") || is("yes") || is("y")))) return true;
    if (is("false") || (!inferred && (is("0") || is("f") || is("no") || is("n")))) return false;
    return std::nullopt;
}

bool convert_time(std::string_view text, const value_rule& rule, value_slot& value) noexcept {
    const auto time = rule.time_format.empty() ? parse_iso_time(text) : parse_time(text, rule.time_format);
    if (!time) return false;
    if (rule.type.id == type_id::timestamp) return store(std::optional{time->microseconds}, value);
    if (time->microseconds % microseconds_a_day != 0 || (rule.inferred && time->has_clock)) return false;
    return store(std::optional{static_cast<std::int32_t>(time->microseconds / microseconds_a_day)}, value);
}

} // namespace

bool value_syntax::is_null_word(std::string_view text) const noexcept {
    return std::ranges::find(null_words, text) != null_words.end();
}

std::size_t value_bytes(type_id type) noexcept {
    switch (type) {
    case type_id::int32:
    case type_id::float32:
    case type_id::date: return 4;
    case type_id::int64:
    case type_id::uint64:
    case type_id::float64:
    case type_id::time:
    case type_id::timestamp: return 8;
    case type_id::decimal: return 16;
    default: return 0;
    }
}

bool convert_value(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value) {
    switch (rule.type.id) {
    case type_id::string: return true;
    case type_id::boolean: return store(parse_bool(text, rule.inferred), value);
    case type_id::date:
    case type_id::timestamp: return convert_time(text, rule, value);
    default: return convert_number(text, rule, syntax, value);
    }
}

bool fits(std::string_view text, const value_rule& rule, const value_syntax& syntax) {
    value_slot ignored{};
    return convert_value(text, rule, syntax, ignored);
}

type_id widen_for(std::string_view text, value_rule rule, const value_syntax& syntax) {
    while (!fits(text, rule, syntax)) {
        rule.type = rule.type.id == type_id::int64  ? type_id::float64
                    : rule.type.id == type_id::date ? type_id::timestamp
                                                    : type_id::string;
    }
    return rule.type.id;
}

} // namespace millrace::detail
