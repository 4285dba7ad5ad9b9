#include "values/print/strings.hpp"

#include "values/print/kernels.hpp"

namespace millrace::detail {
namespace {

constexpr std::string_view formula_starts = "=+-@\t\r";
constexpr std::string_view utf8_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view dos_end_mark = "\x1A"; ///< A reader drops a line that holds nothing else.

/// Leading spaces are skipped, because some spreadsheets drop them before they look for a formula.
bool is_formula(std::string_view text) noexcept {
    const std::size_t first = text.find_first_not_of(' ');
    return first != std::string_view::npos && formula_starts.find(text[first]) != std::string_view::npos;
}

char* print_json_escape(unsigned char code, char* out) noexcept {
    constexpr std::string_view known = "\"\\\n\r\t";
    constexpr std::string_view letters = "\"\\nrt";
    constexpr std::string_view hex = "0123456789abcdef";
    *out++ = '\\';
    if (const auto* found = std::ranges::find(known, static_cast<char>(code)); found != known.end()) {
        *out++ = letters[static_cast<std::size_t>(found - known.begin())];
        return out;
    }
    for (const char byte : {'u', '0', '0', hex[code >> 4U], hex[code & 15U]}) *out++ = byte;
    return out;
}

} // namespace

char* print_json_character(const char*& from, const char* end, char* out) noexcept {
    const auto byte = static_cast<unsigned char>(*from++);
    const bool is_c1_control = byte == 0xC2 && from != end && static_cast<unsigned char>(*from) < 0xA0;
    if (is_c1_control) return print_json_escape(static_cast<unsigned char>(*from++), out);
    if (byte < ' ' || byte == '"' || byte == '\\' || byte == 0x7F) return print_json_escape(byte, out);
    *out = static_cast<char>(byte);
    return out + 1;
}

char* print_json_string(std::string_view text, char* out) noexcept {
    const char* const end = text.data() + text.size();
    *out++ = '"';
    for (const char* from = text.data(); from != end;) out = print_json_character(from, end, out);
    *out = '"';
    return out + 1;
}

// In valid JSON a byte under the space is a blank between tokens, and a byte from 0x7F up is in a string.
char* print_json_value(std::string_view value, char* out) noexcept {
    const char* const end = value.data() + value.size();
    for (const char* from = value.data(); from != end;) {
        const auto byte = static_cast<unsigned char>(*from);
        if (byte >= 0x7F) {
            out = print_json_character(from, end, out);
            continue;
        }
        if (byte >= ' ') *out++ = *from;
        ++from;
    }
    return out;
}

char* print_json_strings_plainly(string_run strings, print_target to) {
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const char* const begin = std::exchange(to.out, print_json_string(strings[index], to.out));
        to.cells[index] = to.cell(begin, to.out);
    }
    return to.out;
}

void print_json_strings(string_run strings, std::span<printed_cell> cells, printed_text& text) {
    char* const out = text.room(most_json_bytes(strings.bytes_of(cells.size()), cells.size()));
    text.end_at(active_printers().json_strings(strings, {cells, text.data(), out}));
}

field_quoting::field_quoting(std::string_view marks, std::string null_word, bool always, formula_rule formulas)
    : null_word_{std::move(null_word)}, always_{always}, formulas_{formulas} {
    for (std::size_t index = 0; index < marks_.size(); ++index) marks_[index] = marks[index % marks.size()];
    for (const std::string_view starts : {std::string_view{" \t"}, utf8_order_mark.substr(0, 1), dos_end_mark,
                                          std::string_view{null_word_}.substr(0, 1), formula_starts}) {
        for (const char byte : starts) odd_starts_[static_cast<unsigned char>(byte)] = true;
    }
}

bool field_quoting::needs_quotes(std::string_view text) const noexcept {
    const auto is_blank = [](char byte) { return byte == ' ' || byte == '\t'; };
    const auto is_structure = [this](char byte) {
        return byte == '"' || byte == '\n' || byte == '\r' || std::ranges::find(marks_, byte) != marks_.end();
    };
    return always_ || text.empty() || is_blank(text.front()) || is_blank(text.back()) || text == null_word_ ||
           text.starts_with(utf8_order_mark) || text.starts_with(dos_end_mark) ||
           std::ranges::any_of(text, is_structure);
}

char* field_quoting::print(std::string_view text, char* out, std::string_view& formula) const noexcept {
    const bool runs = formulas_ != formula_rule::ignore && is_formula(text);
    if (runs && formulas_ == formula_rule::report && formula.empty()) formula = text;
    const bool disarmed = runs && formulas_ == formula_rule::disarm;
    const bool quoted = needs_quotes(text) || (disarmed && marks_[0] == '\'');
    if (quoted) *out++ = '"';
    if (disarmed) *out++ = '\'';
    for (const char byte : text) {
        *out++ = byte;
        if (byte == '"') *out++ = byte;
    }
    if (quoted) *out++ = '"';
    return out;
}

char* print_fields_plainly(const field_quoting& rules, string_run strings, print_target to, std::string_view& formula) {
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const char* const begin = std::exchange(to.out, rules.print(strings[index], to.out, formula));
        to.cells[index] = to.cell(begin, to.out);
    }
    return to.out;
}

void field_quoting::print(string_run strings, std::span<printed_cell> cells, printed_text& text,
                          std::string_view& formula) const {
    char* const out = text.room(most_bytes(strings.bytes_of(cells.size()), cells.size()));
    text.end_at(active_printers().fields(*this, strings, {cells, text.data(), out}, formula));
}

} // namespace millrace::detail
