#pragma once

#include <millrace/parse/memory/slice.hpp>

#include <string_view>

namespace millrace {

inline constexpr std::string_view ascii_whitespace = " \t\n\v\f\r";

/// Text without any of `characters` at its start, its end, or both. A slice gives a slice.
constexpr std::string_view strip_left(std::string_view text, std::string_view characters = ascii_whitespace) noexcept {
    return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}
constexpr std::string_view strip_right(std::string_view text, std::string_view characters = ascii_whitespace) noexcept {
    return text.substr(0, text.find_last_not_of(characters) + 1);
}
constexpr std::string_view strip(std::string_view text, std::string_view characters = ascii_whitespace) noexcept {
    return strip_right(strip_left(text, characters), characters);
}

/// `slice` or `mutable_slice`.
template <class T>
concept text_slice = std::same_as<T, slice> || std::same_as<T, mutable_slice>;

template <text_slice Slice>
Slice strip_left(const Slice& text, std::string_view characters = ascii_whitespace) {
    return text.subslice(text.size() - strip_left(text.view(), characters).size());
}
template <text_slice Slice>
Slice strip_right(const Slice& text, std::string_view characters = ascii_whitespace) {
    return text.subslice(0, strip_right(text.view(), characters).size());
}
template <text_slice Slice>
Slice strip(const Slice& text, std::string_view characters = ascii_whitespace) {
    return strip_right(strip_left(text, characters), characters);
}

} // namespace millrace
