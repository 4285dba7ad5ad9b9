#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace millrace::detail {

constexpr bool is_line_end(char byte) noexcept { return byte == '\n' || byte == '\r'; }

/// Whether `byte` adds to the line count: the LF of a CRLF does not.
constexpr bool starts_line_end(char before, char byte) noexcept {
    return byte == '\r' || (byte == '\n' && before != '\r');
}

/// Walks `text` until `lines` line ends have started, subtracts them from `lines`, and returns the number of bytes
/// walked. The byte before the text must be readable.
inline std::size_t pass_lines(std::string_view text, std::uint64_t& lines) noexcept {
    constexpr std::size_t step_bytes = 128;
    const char* at = text.data();
    const char* const end = at + text.size();
    for (; static_cast<std::size_t>(end - at) >= step_bytes; at += step_bytes) {
        std::uint8_t count = 0; // In bytes and without branches, which the compiler vectorises.
        for (std::size_t index = 0; index < step_bytes; ++index)
            count +=
                static_cast<std::uint8_t>((at[index] == '\r') | ((at[index] == '\n') & ((at + index)[-1] != '\r')));
        if (count >= lines) break;
        lines -= count;
    }
    for (; at != end && lines != 0; ++at) lines -= starts_line_end(at[-1], *at) ? 1 : 0;
    return static_cast<std::size_t>(at - text.data());
}

inline std::uint64_t count_lines(std::string_view text) noexcept {
    std::uint64_t left = ~std::uint64_t{0};
    pass_lines(text, left);
    return ~left;
}

} // namespace millrace::detail
