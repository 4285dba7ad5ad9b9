#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace millrace::detail {

/// The length of a surrogate pair. A kernel may look this far ahead, since its text is padded.
inline constexpr std::size_t longest_escape_bytes = 12;

/// Maps the character after a backslash to the byte that it stands for. The entry is zero for `u`, and for a character
/// that is not an escape.
inline constexpr std::array<char, 256> short_escapes = [] {
    constexpr std::string_view written = "\"\\/bfnrt";
    constexpr std::string_view meant = "\"\\/\b\f\n\r\t";
    std::array<char, 256> bytes{};
    for (std::size_t at = 0; at < written.size(); ++at) bytes[static_cast<unsigned char>(written[at])] = meant[at];
    return bytes;
}();

/// The entry is -1 for a character that is not a hexadecimal digit.
inline constexpr std::array<std::int8_t, 256> hex_digit_values = [] {
    std::array<std::int8_t, 256> values{};
    values.fill(-1);
    for (std::size_t digit = 0; digit < 16; ++digit) {
        values[static_cast<unsigned char>("0123456789abcdef"[digit])] = static_cast<std::int8_t>(digit);
        values[static_cast<unsigned char>("0123456789ABCDEF"[digit])] = static_cast<std::int8_t>(digit);
    }
    return values;
}();

/// The UTF-16 unit of the \uXXXX that starts `text`. Negative if there is none.
[[gnu::always_inline]] inline std::int32_t escaped_unit(std::string_view text) noexcept {
    if (text.size() < 6 || text[0] != '\\' || text[1] != 'u') return -1;
    const auto digit = [&](std::size_t at) {
        return std::int32_t{hex_digit_values[static_cast<unsigned char>(text[at])]};
    };
    return digit(2) << 12 | digit(3) << 8 | digit(4) << 4 | digit(5);
}

constexpr bool is_surrogate(std::int32_t unit) noexcept { return unit >= 0xD800 && unit <= 0xDFFF; }

/// Decodes the escape at the start of `text` as UTF-8, and moves `out` on by at most 4 bytes. Returns the escape's
/// length, or zero if the escape is not valid.
[[gnu::always_inline]] inline std::size_t decode_json_escape(std::string_view text, char*& out) noexcept {
    if (text.size() < 2) return 0;
    if (const char meant = short_escapes[static_cast<unsigned char>(text[1])]; meant != 0) {
        *out++ = meant;
        return 2;
    }
    std::int32_t code = escaped_unit(text);
    if (code < 0) return 0;
    const bool is_pair = is_surrogate(code);
    const auto put_six_bits = [&](int shift) { *out++ = static_cast<char>(0x80 | (code >> shift & 0x3F)); };
    if (code < 0x80) {
        *out++ = static_cast<char>(code);
        return 6;
    }
    if (code < 0x800) {
        *out++ = static_cast<char>(0xC0 | code >> 6);
    } else if (!is_pair) {
        *out++ = static_cast<char>(0xE0 | code >> 12);
        put_six_bits(6);
    } else {
        const std::int32_t low = escaped_unit({text.data() + 6, text.size() - 6});
        if (code >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) return 0;
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        *out++ = static_cast<char>(0xF0 | code >> 18);
        put_six_bits(12);
        put_six_bits(6);
    }
    put_six_bits(0);
    return is_pair ? 12 : 6;
}

} // namespace millrace::detail
