#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

namespace millrace::detail {

/// The position of the first byte that is not part of a well-formed character, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// The length of a prefix that the active kernel finds valid, which ends between characters. It may stop early.
std::size_t valid_utf8_prefix(std::string_view text);

/// Whether each of the strings that lie side by side in `all`, from one offset to the next, is UTF-8. If all the bytes
/// are valid together, then so is each string that does not start inside a character.
inline bool are_all_utf8(std::string_view all, std::span<const std::int32_t> offsets) noexcept {
    const auto splits_character = [all](std::size_t offset) {
        return offset != all.size() && (static_cast<unsigned char>(all[offset]) & 0xC0U) == 0x80;
    };
    return find_invalid_utf8(all) == std::string_view::npos && std::ranges::none_of(offsets, splits_character);
}

} // namespace millrace::detail
