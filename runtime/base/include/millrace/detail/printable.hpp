#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace millrace::detail {

/// The length of the well-formed UTF-8 character that `text` starts with, or zero (Unicode table 3-7).
constexpr std::size_t utf8_character_bytes(std::string_view text) noexcept {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    const unsigned lead = byte(0);
    if (lead < 0x80) return 1;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
    const unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (byte(1) < lowest || byte(1) > highest) return 0;
    for (std::size_t at = 2; at < length; ++at) {
        if ((byte(at) & 0xC0U) != 0x80) return 0;
    }
    return length;
}

/// Users' text as it may stand in a message or on a terminal: control characters, marks that
/// reverse the writing direction and invalid bytes become escapes, and long text is cut.
inline std::string printable(std::string_view text, std::size_t most_characters = std::string::npos) {
    constexpr std::string_view hex = "0123456789ABCDEF";
    std::string shown;
    for (; !text.empty() && most_characters != 0; --most_characters) {
        const std::size_t length = utf8_character_bytes(text);
        const std::string_view character = text.substr(0, length == 0 ? 1 : length);
        text.remove_prefix(character.size());
        const bool is_control = character < " " || (character >= "\x7F" && character < "\xC2\xA0");
        // NOLINTNEXTLINE(misc-misleading-bidirectional): these are the marks to escape
        const bool turns = (character >= "\xE2\x80\xAA" && character <= "\xE2\x80\xAE") ||
                           (character >= "\xE2\x81\xA6" && character <= "\xE2\x81\xA9");
        if (length != 0 && !is_control && !turns) {
            shown += character;
        } else if (const std::size_t known = std::string_view{"\n\r\t"}.find(character); known != std::string::npos) {
            shown += {'\\', "nrt"[known]};
        } else {
            for (const char each : character) {
                const auto byte = static_cast<unsigned char>(each);
                shown += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
            }
        }
    }
    return text.empty() ? shown : shown + "...";
}

/// Escapes text as printable() does, puts it in double quotes, and cuts it to a length that suits a one-line message.
inline std::string in_quotes(std::string_view text) { return '"' + printable(text, 60) + '"'; }

/// A path that is made from a std::string is in the system's code page on Windows.
inline std::filesystem::path path_from_utf8(std::string_view text) { return std::u8string{text.begin(), text.end()}; }

inline std::string printable_path(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return printable({reinterpret_cast<const char*>(text.data()), text.size()});
}

} // namespace millrace::detail
