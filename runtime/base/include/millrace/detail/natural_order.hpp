#pragma once

#include <algorithm>
#include <string_view>

namespace millrace::detail {

/// Takes the digits that `text` starts with, and gives them without their leading zeros.
constexpr std::string_view take_whole_number(std::string_view& text) noexcept {
    std::size_t length = 0;
    while (length < text.size() && text[length] >= '0' && text[length] <= '9') ++length;
    const std::string_view digits = text.substr(0, length);
    text.remove_prefix(length);
    return digits.substr(std::min(digits.find_first_not_of('0'), length));
}

/// Orders runs of digits by their value, and all else by its bytes, which also break a tie.
constexpr bool naturally_before(std::string_view a, std::string_view b) noexcept {
    const auto starts_number = [](std::string_view text) { return text[0] >= '0' && text[0] <= '9'; };
    // Paths often share a long prefix. The prefix is skipped, up to the start of any number in which it ends.
    auto shared = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
    const bool by_bytes = a.substr(shared, 1) < b.substr(shared, 1);
    while (shared != 0 && starts_number(a.substr(shared - 1))) --shared;
    a.remove_prefix(shared);
    b.remove_prefix(shared);
    while (!a.empty() && !b.empty()) {
        if (starts_number(a) && starts_number(b)) {
            const std::string_view x = take_whole_number(a);
            const std::string_view y = take_whole_number(b);
            if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (a[0] != b[0]) {
            return a < b;
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? by_bytes : a.empty();
}

} // namespace millrace::detail
