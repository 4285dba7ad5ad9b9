#include "text/messages.hpp"

#include <millrace/parse/text/base64.hpp>
#include <millrace/parse/text/strip.hpp>

#include <array>
#include <cstring>

namespace millrace {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr unsigned mime_columns = 76;

/// Maps each character to its six bits. A byte outside the alphabet has every bit set, which survives the shifts that
/// join a group.
constexpr std::array<std::uint32_t, 256> values = [] {
    std::array<std::uint32_t, 256> table{};
    table.fill(~0U);
    for (std::uint32_t value = 0; value < alphabet.size(); ++value)
        table[static_cast<unsigned char>(alphabet[value])] = value;
    return table;
}();

std::uint32_t value_of(char character) noexcept { return values[static_cast<unsigned char>(character)]; }

std::byte* write_bytes(std::uint32_t group, unsigned count, std::byte* out) noexcept {
    for (unsigned at = 0; at < count; ++at) *out++ = static_cast<std::byte>(group >> (16 - 8 * at));
    return out;
}

/// The 24 bits of four characters. The top byte is zero only if all are of the alphabet.
std::uint32_t group_at(const char* text) noexcept {
    return value_of(text[0]) << 18U | value_of(text[1]) << 12U | value_of(text[2]) << 6U | value_of(text[3]);
}

/// Decodes whole groups up to the first group that has a character outside the alphabet, and returns the number of
/// characters consumed.
std::size_t decode_groups(std::string_view text, std::byte*& next) noexcept {
    std::byte* out = next; // A copy, which the stores cannot alias.
    std::size_t at = 0;
    for (; at + 12 <= text.size(); at += 8, out += 6) { // The third group is room for storing eight bytes.
        const std::uint64_t first = group_at(&text[at]);
        const std::uint64_t second = group_at(&text[at + 4]);
        if ((first | second) >> 24U != 0) break;
        const std::uint64_t bytes = __builtin_bswap64(first << 40U | second << 16U);
        std::memcpy(out, &bytes, sizeof bytes);
    }
    for (; at + 4 <= text.size(); at += 4) {
        const std::uint32_t group = group_at(&text[at]);
        if (group >> 24U != 0) break;
        out = write_bytes(group, 3, out);
    }
    next = out;
    return at;
}

} // namespace

void base64_encoder::write_group(std::string& out) {
    if (column_ == mime_columns) {
        if (lines_ == base64_lines::mime) out += "\r\n";
        column_ = 0;
    }
    const std::uint32_t group = bits_ << (8 * (3 - held_));
    for (unsigned at = 0; at < 4; ++at) out += at <= held_ ? alphabet[group >> (18 - 6 * at) & 63U] : '=';
    column_ += 4;
    bits_ = held_ = 0;
}

void base64_encoder::encode(std::span<const std::byte> bytes, std::string& out) {
    for (const std::byte each : bytes) {
        bits_ = bits_ << 8U | static_cast<std::uint32_t>(each);
        if (++held_ == 3) write_group(out);
    }
}

void base64_encoder::finish(std::string& out) {
    if (held_ != 0) write_group(out);
    column_ = 0;
}

void base64_decoder::refuse(const std::string& why) const {
    throw parse_error{detail::concat("Base64: line ", line_, ", offset ", offset_, ": ", why), fault_kind::value, line_,
                      0, offset_};
}

std::byte* base64_decoder::take(char character, std::byte* out) {
    if (ascii_whitespace.find(character) != std::string_view::npos) {
        line_ += character == '\n' ? 1 : 0;
        return out;
    }
    if (character == '=') {
        if (held_ < 2) refuse("padding stands where no byte ends");
        if (pads_ == 0 && (bits_ & (held_ == 2 ? 15U : 3U)) != 0) refuse("padding follows bits that are not zero");
        ++pads_;
    } else if (value_of(character) > 63) {
        refuse(detail::in_quotes({&character, 1}) + " is not a Base64 character");
    } else if (pads_ != 0) {
        refuse("text follows the padding");
    }
    bits_ = bits_ << 6U | (character == '=' ? 0 : value_of(character));
    if (++held_ < 4) return out;
    held_ = 0;
    return write_bytes(bits_, 3 - pads_, out);
}

void base64_decoder::decode(std::string_view text, std::vector<std::byte>& out) {
    const std::size_t size_before = out.size();
    out.resize(size_before + (held_ + text.size()) / 4 * 3);
    std::byte* next = out.data() + size_before;
    const std::uint64_t start = offset_;
    try {
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (held_ + pads_ == 0) at += decode_groups(text.substr(at), next);
            if (at == text.size()) break;
            offset_ = start + at;
            next = take(text[at], next);
        }
    } catch (...) {
        out.resize(next - out.data());
        throw;
    }
    out.resize(next - out.data());
    offset_ = start + text.size();
}

void base64_decoder::finish() {
    const base64_decoder ended = std::exchange(*this, {});
    if (ended.held_ != 0)
        ended.refuse("the text ends inside a group of four; padding is missing, or the text is cut short");
}

} // namespace millrace
