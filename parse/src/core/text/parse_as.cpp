#include "core/text/ascii.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <fast_float/fast_float.h>

namespace millrace {
namespace {

template <class T>
bool parse_float(std::string_view text, T& value) noexcept {
    text = detail::without_plus(text);
    const auto [stop, fault] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    // Newer releases of fast_float report a range error, and still give infinity or zero.
    return fault != std::errc::invalid_argument && stop == text.data() + text.size() && !text.ends_with(')');
}

std::string_view without_hex_prefix(std::string_view text) noexcept {
    return text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : text;
}

} // namespace

bool detail::parse_value(std::string_view text, float& value) noexcept { return parse_float(text, value); }
bool detail::parse_value(std::string_view text, double& value) noexcept { return parse_float(text, value); }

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
