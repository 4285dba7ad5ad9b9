#include "text/decoder.hpp"
#include "text/encoding.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <windows.h>

#include <map>

namespace millrace::detail {
namespace {

// Windows has numbers for these four, but does not convert them.
constexpr UINT utf16_le = 1200;
constexpr UINT utf16_be = 1201;
constexpr UINT utf32_le = 12000;
constexpr UINT utf32_be = 12001;

UINT code_page_of(const std::string& name) {
    const std::map<std::string, UINT> known{
        {"UTF16", utf16_le},   {"UTF16LE", utf16_le}, {"UTF16BE", utf16_be}, {"UTF32", utf32_le}, {"UTF32LE", utf32_le},
        {"UTF32BE", utf32_be}, {"EUCJP", 20932},      {"GBK", 936},          {"GB2312", 936},     {"BIG5", 950},
        {"EUCKR", 949},        {"LATIN1", 28591},     {"LATIN2", 28592},     {"LATIN9", 28605},   {"KOI8R", 20866},
        {"KOI8U", 21866},      {"MACINTOSH", 10000}};
    if (const auto found = known.find(name); found != known.end()) return found->second;
    for (const auto& [prefix, first] : {std::pair{std::string_view{"CP"}, 0U}, {"ISO8859", 28590U}}) {
        if (!name.starts_with(prefix)) continue;
        if (const auto number = parse_as<std::uint16_t>(name.substr(prefix.size()))) return first + *number;
    }
    return 0;
}

} // namespace

struct decoder::state {
    UINT page = 0;
    std::size_t unit_bytes = 1;
    std::size_t longest_bytes = 4;
    std::wstring wide;

    bool widen_units(std::string_view bytes) {
        const bool big_endian = page == utf16_be || page == utf32_be;
        for (wide.clear(); bytes.size() >= unit_bytes; bytes.remove_prefix(unit_bytes)) {
            std::uint32_t unit = 0;
            for (std::size_t at = 0; at < unit_bytes; ++at)
                unit = unit << 8U | static_cast<unsigned char>(bytes[big_endian ? at : unit_bytes - 1 - at]);
            if (unit > 0x10FFFF || (unit_bytes == 4 && unit >> 11U == 0x1B)) return false;
            if (unit > 0xFFFF) wide += static_cast<wchar_t>(0xD7C0 + (unit >> 10U));
            wide += static_cast<wchar_t>(unit > 0xFFFF ? 0xDC00 | (unit & 0x3FFU) : unit);
        }
        return bytes.empty();
    }

    /// Converts all of `bytes`, or else converts nothing and returns false.
    bool convert(std::string_view bytes, text_buffer& out) {
        if (unit_bytes == 1) {
            wide.resize(bytes.size());
            const auto size = static_cast<int>(bytes.size());
            wide.resize(MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size));
        } else if (!widen_units(bytes)) {
            return false;
        }
        const auto units = static_cast<int>(wide.size());
        const int count = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), units,
                                              out.room(3 * wide.size()).data(), 3 * units, nullptr, nullptr);
        out.commit(count);
        return count != 0;
    }
};

decoder::decoder(const std::string& name) : state_{std::make_unique<state>()} {
    const UINT page = state_->page = code_page_of(encoding::canonical(encoding::system_name(name)));
    if (page == utf16_le || page == utf16_be) state_->unit_bytes = 2;
    if (page == utf32_le || page == utf32_be) state_->unit_bytes = 4;
    if (state_->unit_bytes != 1) return;
    CPINFO facts{};
    // The pages with shift states have longer characters, and the system keeps no state between calls.
    if (page < 37 || !GetCPInfo(page, &facts) || facts.MaxCharSize > 3) {
        throw usage_error{concat("the encoding ", in_quotes(name),
                                 " is not available on Windows; name utf-16, utf-32 or a code page such as cp1252")};
    }
    state_->longest_bytes = std::min<std::size_t>(facts.MaxCharSize, 2);
}

decoder::~decoder() = default;

// The system does not say where it failed, so a refused piece is converted again one character at a time.
bool decoder::decode(std::string_view& bytes, text_buffer& out) {
    if (bytes.empty() || state_->convert(bytes, out)) bytes = {};
    for (std::size_t size = 1; size <= bytes.size(); ++size) {
        if (state_->convert(bytes.substr(0, size), out)) bytes.remove_prefix(std::exchange(size, 0));
        if (size == state_->longest_bytes) return false;
    }
    return true;
}

void decoder::flush(text_buffer& /*out*/) {}

} // namespace millrace::detail
