#include "values/units.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <array>

namespace millrace::detail {
namespace {

constexpr std::array<std::string_view, 58> known_currencies{
    "$",   "€",   "£",   "¥",   "￥",  "₹",   "₩",   "₽",   "₺",   "₪",   "₫",   "₴",   "₦",   "₱",   "฿",
    "円",  "元",  "원",  "R$",  "US$", "A$",  "C$",  "CA$", "NZ$", "HK$", "S$",  "MX$", "kr",  "kr.", "zł",
    "Kč",  "Ft",  "Fr.", "Rs",  "Rs.", "Rp",  "RM",  "lei", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD",
    "NZD", "CNY", "HKD", "INR", "BRL", "MXN", "SEK", "NOK", "DKK", "PLN", "CZK", "ZAR", "KRW"};

std::string_view without_signs(std::string_view text) noexcept {
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view sign : {"-", "+", "(", ")", "\u2212", "\u2013"}) take_affix(text, sign);
        text = without_blanks(text);
    }
    return text;
}

/// Returns the text before the first digit, or else the text after the last digit.
std::string_view unit_of(std::string_view text) noexcept {
    constexpr std::string_view digits = "0123456789";
    const std::size_t first = text.find_first_of(digits);
    const std::string_view before = without_signs(text.substr(0, first));
    if (first == std::string_view::npos || (!before.empty() && before != "." && before != ",")) return before;
    return without_signs(text.substr(text.find_last_of(digits) + 1));
}

} // namespace

units units_in(std::span<const std::string> values) {
    units found;
    for (const std::string& value : values) {
        const std::string_view unit = unit_of(value);
        found.accountants_minus = found.accountants_minus || value.ends_with(')') || value.ends_with('-');
        if (unit == "%") {
            found.percent = true;
        } else if (!unit.empty() && std::ranges::count(found.currencies, unit) == 0) {
            if (std::ranges::count(known_currencies, unit) == 0) return {};
            found.currencies.emplace_back(unit);
        }
    }
    return found;
}

} // namespace millrace::detail
