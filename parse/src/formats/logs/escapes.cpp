#include "formats/logs/escapes.hpp"

#include <millrace/detail/printable.hpp>

#include <array>
#include <charconv>
#include <optional>

namespace millrace::detail {
namespace {

/// The number after `\` and `letter` at the start of `text`, if it has that many hex digits.
std::optional<std::uint32_t> hex_escape(std::string_view text, char letter, std::size_t digits) noexcept {
    if (text.size() < 2 + digits || text[0] != '\\' || text[1] != letter) return std::nullopt;
    std::uint32_t value = 0;
    const char* const end = text.data() + 2 + digits;
    return std::from_chars(text.data() + 2, end, value, 16).ptr == end ? std::optional{value} : std::nullopt;
}

// Each of these decodes the escape at the start of `text` and returns its length, or zero if it is not of that kind.

std::size_t take_escaped_bytes(std::string_view text, std::string& out) {
    constexpr std::size_t escape_bytes = 4;
    std::array<char, 4> bytes{};
    std::size_t count = 0;
    for (; count < bytes.size(); ++count) {
        const auto byte = hex_escape(text.substr(count * escape_bytes), 'x', 2);
        if (!byte) break;
        bytes[count] = static_cast<char>(*byte);
    }
    const std::size_t length = count == 0 ? 0 : utf8_character_bytes({bytes.data(), count});
    out.append(bytes.data(), length);
    return length * escape_bytes;
}

void add_utf8(std::uint32_t code_point, std::string& out) {
    const unsigned following = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    constexpr std::array<unsigned, 4> lead_bits{0, 0xC0, 0xE0, 0xF0};
    out += static_cast<char>(lead_bits[following] | code_point >> (6 * following));
    for (unsigned left = following; left-- != 0;) out += static_cast<char>(0x80U | (code_point >> (6 * left) & 0x3FU));
}

std::size_t take_code_point(std::string_view text, std::string& out) {
    const auto is_surrogate = [](std::uint32_t value, std::uint32_t first) { return value - first < 0x400; };
    std::optional<std::uint32_t> value = hex_escape(text, 'U', 8);
    std::size_t length = value ? 10 : 6;
    if (!value) value = hex_escape(text, 'u', 4);
    if (!value) return 0;
    if (const auto low = hex_escape(text.substr(length), 'u', 4);
        low && is_surrogate(*value, 0xD800) && is_surrogate(*low, 0xDC00)) {
        value = 0x10000 + ((*value - 0xD800) << 10U) + (*low - 0xDC00);
        length += 6;
    }
    if (*value > 0x10FFFF || is_surrogate(*value, 0xD800) || is_surrogate(*value, 0xDC00)) return 0;
    add_utf8(*value, out);
    return length;
}

std::size_t take_letter(std::string_view text, std::string& out) {
    constexpr std::string_view letters = "\"\\/abfnrtv";
    constexpr std::string_view meanings = "\"\\/\a\b\f\n\r\t\v";
    const std::size_t found = text.size() < 2 ? std::string_view::npos : letters.find(text[1]);
    if (found == std::string_view::npos) return 0;
    out += meanings[found];
    return 2;
}

} // namespace

std::size_t find_closing_quote(std::string_view text, std::size_t from) noexcept {
    for (std::size_t quote = text.find('"', from); quote != std::string_view::npos; quote = text.find('"', quote + 1)) {
        std::size_t backslashes = 0;
        while (quote - backslashes > from && text[quote - backslashes - 1] == '\\') ++backslashes;
        if (backslashes % 2 == 0) return quote;
    }
    return std::string_view::npos;
}

void decode_log_escapes(std::string_view text, std::string& out) {
    out.clear();
    for (std::size_t backslash = 0; (backslash = text.find('\\')) != std::string_view::npos;) {
        out += text.substr(0, backslash);
        text.remove_prefix(backslash);
        std::size_t length = take_letter(text, out);
        if (length == 0) length = take_escaped_bytes(text, out);
        if (length == 0) length = take_code_point(text, out);
        if (length == 0) out += text[length++];
        text.remove_prefix(length);
    }
    out += text;
}

} // namespace millrace::detail
