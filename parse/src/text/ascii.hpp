#pragma once

#include <algorithm>
#include <string_view>

namespace millrace::detail {

// Unlike <cctype>, these do not depend on the locale.

constexpr bool is_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }
constexpr char to_lower(char byte) noexcept {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}
constexpr bool is_letter(char byte) noexcept { return to_lower(byte) >= 'a' && to_lower(byte) <= 'z'; }

constexpr bool equal_but_for_case(std::string_view a, std::string_view b) noexcept {
    return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

/// Removes `byte` from the front of `text` if it stands there.
constexpr bool take(std::string_view& text, char byte) noexcept {
    if (!text.starts_with(byte)) return false;
    text.remove_prefix(1);
    return true;
}

/// Removes the leading digits of `text`, at most `most`, and gives them.
constexpr std::string_view take_digits(std::string_view& text, std::size_t most = std::string_view::npos) noexcept {
    std::size_t count = 0;
    while (count < text.size() && count < most && is_digit(text[count])) ++count;
    const std::string_view digits = text.substr(0, count);
    text.remove_prefix(count);
    return digits;
}

} // namespace millrace::detail
