#pragma once

#include <array>
#include <string_view>

namespace millrace::detail {

// These helpers strip marks that take several bytes in UTF-8, which the public strip() would cut apart.

inline constexpr std::string_view no_break_space = "\u00A0";
inline constexpr std::string_view narrow_no_break_space = "\u202F";
inline constexpr std::array<std::string_view, 4> all_blanks{" ", "\t", no_break_space, narrow_no_break_space};

/// Removes `prefix` from the front of `text` if it stands there.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) noexcept {
    if (prefix.empty() || !text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// Removes `mark` from the front of `text`, or else from its end.
constexpr bool take_affix(std::string_view& text, std::string_view mark) noexcept {
    if (take_prefix(text, mark)) return true;
    if (mark.empty() || !text.ends_with(mark)) return false;
    text.remove_suffix(mark.size());
    return true;
}

constexpr std::string_view without_blanks(std::string_view text) noexcept {
    const auto is_visible = [](char byte) { return byte > ' ' && byte <= '~'; };
    if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) return text;
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view blank : all_blanks) take_affix(text, blank);
    }
    return text;
}

} // namespace millrace::detail
