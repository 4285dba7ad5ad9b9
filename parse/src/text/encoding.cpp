#include "text/encoding.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace millrace::detail {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) noexcept {
    return std::ranges::find(names, name) != names.end();
}

// CP1255 and CP1258 are left out: they join a letter with the accent that follows it.
bool is_single_byte(std::string_view name) noexcept {
    if (name.starts_with("CP")) {
        return is_one_of(name.substr(2),
                         {"437", "850", "866", "874", "1250", "1251", "1252", "1253", "1254", "1256", "1257"});
    }
    return name.starts_with("ISO8859") ||
           is_one_of(name, {"ASCII", "USASCII", "LATIN1", "LATIN2", "LATIN9", "KOI8R", "KOI8U", "MACINTOSH"});
}

bool is_multi_byte(std::string_view name) noexcept {
    return is_one_of(name, {"CP932", "EUCJP", "GBK", "GB2312", "GB18030", "CP936", "BIG5", "CP950", "EUCKR", "CP949"});
}

/// These names are written as iconv wants them. Python, Java and databases punctuate them in other ways.
constexpr std::array<std::string_view, 23> punctuated_names{
    "UTF-8",         "UTF-7",        "US-ASCII",    "EUC-JP",      "EUC-KR",      "EUC-CN",
    "EUC-TW",        "EUC-JISX0213", "ISO-2022-JP", "ISO-2022-KR", "ISO-2022-CN", "ISO-2022-JP-2",
    "ISO-2022-JP-3", "BIG5-HKSCS",   "KOI8-R",      "KOI8-U",      "KOI8-T",      "TIS-620",
    "HP-ROMAN8",     "MAC-CYRILLIC", "BIG5",        "GB2312",      "GB18030"};

// Text that is labelled Shift_JIS is in practice CP932, Windows' superset. Under the strict name, glibc turns the
// backslash and the tilde into a yen sign and an overline.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> other_names{{
    {"SHIFTJIS", "CP932"},
    {"SJIS", "CP932"},
    {"CSSHIFTJIS", "CP932"},
    {"MSKANJI", "CP932"},
    {"MS932", "CP932"},
    {"WINDOWS31J", "CP932"},
    {"UTF8SIG", "UTF-8"},
    {"UTF8BOM", "UTF-8"},
    {"UTF8MB4", "UTF-8"},
    {"UTF8MB3", "UTF-8"},
    {"MACROMAN", "MACINTOSH"},
    {"MACLATIN2", "MAC-CENTRALEUROPE"},
    {"MACICELAND", "MAC-IS"},
    {"EUCJIS2004", "EUC-JISX0213"},
    {"SHIFTJIS2004", "SHIFT_JISX0213"},
}};

/// Families that end in a number.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> numbered_names{
    {{"ISO8859", "ISO-8859-"}, {"LATIN", "LATIN"}, {"WINDOWS", "CP"}, {"WIN", "CP"}, {"CP", "CP"}}};

} // namespace

std::string encoding::canonical(std::string_view name) {
    std::string plain;
    for (const char each : name) {
        if (each != '-' && each != '_' && each != ' ')
            plain += each >= 'a' && each <= 'z' ? static_cast<char>(each - 'a' + 'A') : each;
    }
    return plain;
}

std::string encoding::system_name(std::string_view name) {
    const std::string plain = canonical(name);
    for (const std::string_view known : punctuated_names) {
        if (canonical(known) == plain) return std::string{known};
    }
    for (const auto& [other, known] : other_names) {
        if (other == plain) return std::string{known};
    }
    for (const auto& [family, known] : numbered_names) {
        std::string_view number = plain;
        if (take_prefix(number, family) && !number.empty() && std::ranges::all_of(number, is_digit))
            return std::string{known}.append(number);
    }
    return std::string{name};
}

encoding::encoding(std::string name) : name_{std::move(name)} {
    const std::string plain = canonical(system_name(name_));
    if (plain == "UTF8" || plain == "BYTES") form_ = form::utf8;
    if (is_single_byte(plain)) form_ = form::whole_bytes;
    if (is_multi_byte(plain)) form_ = form::multi_byte;
    if (is_one_of(plain, {"UTF16", "UTF16LE", "UTF16BE", "UTF32", "UTF32LE", "UTF32BE"})) {
        form_ = plain[3] == '1' ? form::utf16 : form::utf32;
        order_known_ = plain.ends_with('E');
        big_endian_ = plain.ends_with("BE");
        name_ = "UTF-" + plain.substr(3);
    }
}

// Without a mark the order is little-endian, as iconv and Windows have it.
bool encoding::resolve_byte_order(std::string_view start) {
    if (order_known_) return true;
    const std::string_view mark = std::string_view{"\0\0\xFE\xFF", 4}.substr(form_ == form::utf16 ? 2 : 0);
    if (start.size() < mark.size()) return false;
    big_endian_ = start.starts_with(mark);
    name_ += big_endian_ ? "BE" : "LE";
    order_known_ = true;
    return true;
}

void encoding::append_ascii_units(std::string_view bytes, std::string& out) const {
    const std::size_t size = unit_bytes();
    if (size == 1) out += bytes;
    for (std::size_t at = 0; size != 1 && at + size <= bytes.size(); at += size) {
        const std::string_view high = bytes.substr(big_endian_ ? at : at + 1, size - 1);
        out += high.find_first_not_of('\0') == std::string_view::npos ? bytes[big_endian_ ? at + size - 1 : at] : '?';
    }
}

std::size_t encoding::last_cut(std::string_view bytes, std::size_t searched) const noexcept {
    std::size_t cut = bytes.size();
    if (form_ == form::utf32) return cut - cut % 4;
    if (form_ == form::utf16) {
        cut -= cut % 2;
        const bool ends_in_high_surrogate =
            cut != 0 && (static_cast<unsigned char>(bytes[cut - (big_endian_ ? 2 : 1)]) & 0xFCU) == 0xD8;
        return ends_in_high_surrogate ? cut - 2 : cut;
    }
    if (form_ != form::multi_byte) return cut;
    // None of these encodings uses a byte below '0' inside a character: line ends, blanks and commas are all safe.
    while (cut > searched && static_cast<unsigned char>(bytes[cut - 1]) >= '0') --cut;
    return cut > searched ? cut : 0;
}

} // namespace millrace::detail
