#include <millrace/detail/printable.hpp>
#include <millrace/parse/text/escape.hpp>

#ifdef _WIN32
#include <windows.h>
#else
#include <clocale>
#include <cwchar>
#endif

namespace millrace {
namespace {

char32_t code_point_of(std::string_view character) noexcept {
    char32_t code = static_cast<unsigned char>(character.front()) & (0x7FU >> character.size());
    for (const char each : character.substr(1)) code = code << 6U | (static_cast<unsigned char>(each) & 0x3FU);
    return code;
}

#ifdef _WIN32

// Windows has types only for the basic plane. Beyond it, nearly all that is in use is an emoji or an ideograph.
std::size_t width_of_character(char32_t code) noexcept {
    if (code > 0xFFFF) return 2;
    const auto unit = static_cast<wchar_t>(code);
    WORD kinds = 0;
    GetStringTypeW(CT_CTYPE3, &unit, 1, &kinds);
    if ((kinds & C3_HALFWIDTH) != 0) return 1;
    if ((kinds & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA)) != 0) return 2;
    return (kinds & C3_NONSPACING) != 0 && (kinds & C3_ALPHA) == 0 ? 0 : 1;
}

#else

// wcwidth goes by the thread's locale, which in most programs knows only ASCII.
std::size_t width_of_character(char32_t code) noexcept {
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr); // NOLINT(misc-misplaced-const)
    const locale_t before = uselocale(unicode);                                   // NOLINT(misc-misplaced-const)
    const int width = wcwidth(static_cast<wchar_t>(code));
    uselocale(before);
    return width < 0 ? 1 : static_cast<std::size_t>(width);
}

#endif

} // namespace

std::size_t terminal_width(std::string_view text) noexcept {
    std::size_t width = 0;
    while (!text.empty()) {
        const std::size_t bytes = std::max<std::size_t>(detail::utf8_character_bytes(text), 1);
        width += bytes == 1 ? 1 : width_of_character(code_point_of(text.substr(0, bytes)));
        text.remove_prefix(bytes);
    }
    return width;
}

} // namespace millrace
