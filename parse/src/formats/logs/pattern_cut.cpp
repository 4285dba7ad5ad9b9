#include "formats/logs/escapes.hpp"
#include "formats/logs/pattern.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Returns the position after `count` characters, or the end of the line if it has fewer.
std::size_t after_characters(std::string_view line, std::size_t at, std::size_t count) noexcept {
    const auto continues_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; };
    for (; at < line.size() && count != 0; --count) {
        ++at;
        while (at < line.size() && continues_character(line[at])) ++at;
    }
    return at;
}

/// The texts between fields are mostly one to three bytes, for which a call of memcmp costs more than a loop.
bool stands_at(std::string_view line, std::size_t at, std::string_view text) noexcept {
    if (line.size() - at < text.size()) return false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (line[at + index] != text[index]) return false;
    }
    return true;
}

std::size_t find_text(std::string_view line, std::size_t from, std::string_view text) noexcept {
    std::size_t at = line.find(text.front(), from);
    while (at != nowhere && !stands_at(line, at, text)) at = line.find(text.front(), at + 1);
    return at;
}

line_fault mismatch(std::string_view line, std::size_t at, std::string_view why) {
    return {line.data() + at, fault_kind::field_count,
            concat("the line ", in_quotes(line), " does not fit the pattern: ", why)};
}

} // namespace

/// Returns where the field ends, or `nowhere` if the text that should follow the field is not there.
inline std::size_t line_pattern::end_of(const part& field, std::string_view line, std::size_t begin) const noexcept {
    if (field.width != 0 || field.is_quoted) {
        const std::size_t end =
            field.is_quoted ? find_closing_quote(line, begin) : after_characters(line, begin, field.width);
        return end != nowhere && stands_at(line, end, field.after) ? end : nowhere;
    }
    if (&field != &parts_.back()) return find_text(line, begin, field.after);
    if (field.after.empty()) return line.size();
    const std::string_view rest = line.substr(begin);
    const std::string_view ending = rest.ends_with(field.after) ? rest : strip_right(rest, " \t");
    return ending.ends_with(field.after) ? begin + ending.size() - field.after.size() : nowhere;
}

inline void line_pattern::set_cell(const part& field, std::string_view text, bool has_backslash,
                                   line_cells& cells) const {
    if (field.width != 0) text = strip(text, " \t");
    if (access_log_fields_ != 0 && text.size() == 1 && text[0] == '-') return cells.set(field.cell, text.substr(0, 0));
    if (has_backslash && text.find('\\') != nowhere) {
        std::string decoded;
        decode_log_escapes(text, decoded);
        return cells.set_text(field.cell, decoded, text.data());
    }
    if (field.is_quoted) return cells.set(field.cell, {text.data() - 1, text.size() + 2});
    // Apache writes "" for a user whose name is empty.
    const bool is_quote_text = text.starts_with('"') && (access_log_fields_ == 0 || text != "\"\"");
    is_quote_text ? cells.set_text(field.cell, text, text.data()) : cells.set(field.cell, text);
}

std::optional<line_fault> line_pattern::cut(std::string_view line, bool ragged, line_cells& cells) const {
    if (!stands_at(line, 0, start_)) return mismatch(line, 0, "it does not start with " + in_quotes(start_));
    const bool has_backslash = access_log_fields_ != 0 && line.find('\\') != nowhere;
    std::size_t at = start_.size();
    for (const part& field : parts_) {
        const bool is_last = &field == &parts_.back();
        std::size_t end = end_of(field, line, at);
        // Editors drop the blanks that pad a line, so only the last field of a fixed width may be short.
        if (field.width != 0 && !is_last && end == line.size() && after_characters(line, at, field.width - 1) == end)
            end = nowhere;
        if (end == nowhere) {
            const bool has_ended = field.width == 0 || after_characters(line, at, field.width) == line.size();
            if (!ragged || !has_ended || field.is_quoted) {
                return mismatch(line, at,
                                field.after.empty() ? concat("it ends within {", printable(field.name), '}')
                                                    : concat('{', printable(field.name), "} is not followed by ",
                                                             in_quotes(field.after)));
            }
            if (!field.name.empty()) set_cell(field, line.substr(at), has_backslash, cells);
            return std::nullopt;
        }
        if (!field.name.empty()) set_cell(field, {line.data() + at, end - at}, has_backslash, cells);
        at = end + field.after.size();
    }
    if (at == line.size() || strip(line.substr(at), " \t").empty()) return std::nullopt;
    return mismatch(line, at,
                    concat("it goes on with ", in_quotes(line.substr(at)),
                           access_log_fields_ != 0
                               ? R"(; name more fields after the pattern, as in 'combined "{forwarded}"')"
                               : ""));
}

} // namespace millrace::detail
