#include "text/encoding.hpp"

#include <algorithm>
#include <initializer_list>

namespace millrace::detail {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) noexcept {
    return std::ranges::find(names, name) != names.end();
}

// CP1255 and CP1258 are left out: they join a letter with the accent that follows it.
bool is_single_byte(std::string_view name) noexcept {
    if (name.starts_with("CP") || name.starts_with("WINDOWS")) {
        return is_one_of(name.substr(name[0] == 'C' ? 2 : 7),
                         {"437", "850", "866", "874", "1250", "1251", "1252", "1253", "1254", "1256", "1257"});
    }
    return name.starts_with("ISO8859") ||
           is_one_of(name, {"ASCII", "USASCII", "LATIN1", "LATIN2", "LATIN9", "KOI8R", "KOI8U", "MACINTOSH"});
}

bool is_multi_byte(std::string_view name) noexcept {
    return is_one_of(name, {"CP932", "WINDOWS31J", "SHIFTJIS", "SJIS", "EUCJP", "GBK", "GB2312", "GB18030", "CP936",
                            "BIG5", "CP950", "EUCKR", "CP949"});
}

} // namespace

std::string encoding::canonical(std::string_view name) {
    std::string plain;
    for (const char each : name) {
        if (each != '-' && each != '_')
            plain += each >= 'a' && each <= 'z' ? static_cast<char>(each - 'a' + 'A') : each;
    }
    return plain;
}

encoding::encoding(std::string name) : name_{std::move(name)} {
    const std::string plain = canonical(name_);
    if (plain == "UTF8") form_ = form::utf8;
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
    // None of these uses a byte below '0' inside a character: line ends, blanks and commas are all safe.
    while (cut > searched && static_cast<unsigned char>(bytes[cut - 1]) >= '0') --cut;
    return cut > searched ? cut : 0;
}

} // namespace millrace::detail
