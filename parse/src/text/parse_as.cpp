#include "text/ascii.hpp"
#include "text/float_scaling.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <fast_float/fast_float.h>

namespace millrace {
namespace {

using detail::largest_power;
using detail::powers_of_ten;

/// Computes digits * 10^exponent, if one operation on doubles is sure to round the result correctly.
bool scale(std::uint64_t digits, int exponent, double& value) noexcept {
    if (std::abs(exponent) > 22) return false;
    const double power = powers_of_ten[largest_power + std::abs(exponent)];
    value = exponent < 0 ? static_cast<double>(digits) / power : static_cast<double>(digits) * power;
    return true;
}

bool scale(std::uint64_t digits, int exponent, float& value) noexcept {
    if (std::abs(exponent) > largest_power) return false;
    const double product =
        static_cast<double>(static_cast<std::int64_t>(digits)) * powers_of_ten[largest_power + exponent];
    if (!detail::narrows_safely(product)) return false;
    value = static_cast<float>(product);
    return true;
}

/// Parses what printf writes, such as "-12.375" or "1.5E+20", with up to 15 digits. Returning false leaves the text to
/// fast_float.
template <class T>
bool parse_printed(std::string_view text, T& value) noexcept {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    int exponent = 0;
    if (text.size() > 4 && (text.end()[-4] | ' ') == 'e') {
        const int sign = ',' - text.end()[-3]; // The comma lies between plus and minus.
        if (sign * sign != 1 || !detail::is_digit(text.end()[-2]) || !detail::is_digit(text.back())) return false;
        exponent = sign * ((text.end()[-2] - '0') * 10 + text.back() - '0');
        text.remove_suffix(4);
    }
    if (text.size() < 3 || text.size() > 16) return false;

    // The first word, with its point taken out: "12.375" -> "12375".
    const std::size_t head_bytes = std::min<std::size_t>(text.size(), 8);
    const std::uint64_t head = detail::load_short(text.data(), head_bytes);
    const int point = std::countr_zero(detail::matches_in(head, '.'));
    if (point >= 8) return false;
    const std::uint64_t before = (std::uint64_t{1} << 8 * point) - 1;
    const std::uint64_t joined = (head & before) | (head >> 8U & ~before);
    std::uint64_t digits = 0;
    if (!detail::fold_digits(joined, head_bytes - 1, digits)) return false;
    if (const std::size_t more = text.size() - head_bytes; more != 0) {
        std::uint64_t tail = 0;
        if (!detail::short_digits(text.substr(8), tail)) return false;
        digits = digits * static_cast<std::uint64_t>(powers_of_ten[largest_power + more]) + tail;
    }
    if (!scale(digits, exponent + point + 1 - static_cast<int>(text.size()), value)) return false;
    value *= negative ? -1 : 1;
    return true;
}

template <class T>
[[gnu::noinline]] bool parse_any_float(std::string_view text, T& value) noexcept {
    text = detail::without_plus(text);
    const auto [stop, fault] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    // Newer releases of fast_float report a range error, and still give infinity or zero.
    return fault != std::errc::invalid_argument && stop == text.data() + text.size() && !text.ends_with(')');
}

std::string_view without_hex_prefix(std::string_view text) noexcept {
    return text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : text;
}

} // namespace

bool detail::parse_value(std::string_view text, float& value) noexcept {
    return parse_printed(text, value) || parse_any_float(text, value);
}
bool detail::parse_value(std::string_view text, double& value) noexcept {
    return parse_printed(text, value) || parse_any_float(text, value);
}

bool detail::parse_value(std::string_view text, bool& value) noexcept {
    value = text == "1" || equal_but_for_case(text, "true");
    return value || text == "0" || equal_but_for_case(text, "false");
}

bool detail::parse_hex_bits(std::string_view text, std::size_t bytes, std::endian order, std::uint64_t& bits) noexcept {
    text = without_hex_prefix(text);
    const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), bits, 16);
    if (fault != std::errc{} || stop != text.data() + text.size()) return false;
    if (order == std::endian::big) return bytes == 8 || bits >> (8 * bytes) == 0;
    if (text.size() % 2 != 0 || text.size() > 2 * bytes) return false;
    bits = __builtin_bswap64(bits) >> (64 - 4 * text.size());
    return true;
}

bool is_integer(std::string_view text) noexcept {
    if (!detail::take(text, '-')) detail::take(text, '+');
    return !text.empty() && std::ranges::all_of(text, detail::is_digit);
}

bool is_number(std::string_view text) noexcept { return parse_as<double>(text).has_value(); }

bool is_hex(std::string_view text) noexcept {
    text = without_hex_prefix(text);
    return !text.empty() && text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

} // namespace millrace
