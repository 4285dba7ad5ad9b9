#include "formats/csv/scanner.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

scan_state step_outside_quotes(const dialect& grammar, scan_state state, char byte, unsigned& flags) noexcept {
    const bool at_start = state == scan_state::record_start || state == scan_state::field_start;
    if (is_line_end(byte)) return scan_state::record_start;
    if (state == scan_state::comment || (state == scan_state::record_start && byte == grammar.comment))
        return scan_state::comment;
    if (byte == grammar.delimiter) return scan_state::field_start;
    if (grammar.is_quote(byte)) {
        flags |= at_start ? seen::quotes : state == scan_state::after_quote ? seen::doubled : seen::stray;
        return state == scan_state::unquoted ? scan_state::unquoted : scan_state::quoted;
    }
    if (state == scan_state::after_quote || byte == grammar.escape) flags |= seen::irregular;
    if (byte == grammar.escape) return scan_state::escaped_unquoted;
    return at_start && grammar.quote_may_follow_blanks() && grammar.is_blank(byte) ? scan_state::field_start
                                                                                   : scan_state::unquoted;
}

bool kernel_knows(scan_state state) noexcept { return state <= scan_state::after_quote; }

} // namespace

std::uint32_t* scan_scalar(const dialect& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                           scan_progress& progress, std::uint32_t* ends) {
    scan_state state = progress.state;
    for (std::uint32_t at = from; at < to; ++at) {
        const char byte = text[at];
        if (starts_line_end(text[at - 1], byte)) ++progress.lines;
        if (static_cast<unsigned char>(byte) >= 0x80) progress.seen |= seen::non_ascii;
        if (state == scan_state::escaped_unquoted) {
            state = scan_state::unquoted;
        } else if (state == scan_state::escaped_quoted) {
            state = scan_state::quoted;
        } else if (state == scan_state::quoted) {
            if (byte == '"') state = scan_state::after_quote;
            if (byte == grammar.escape) {
                state = scan_state::escaped_quoted;
                progress.seen |= seen::irregular;
            }
        } else {
            if (state == scan_state::field_start && grammar.is_quote(byte) && grammar.is_blank(text[at - 1]))
                progress.seen |= seen::irregular;
            state = step_outside_quotes(grammar, state, byte, progress.seen);
            if (state == scan_state::record_start) ++progress.record_ends;
            if (state == scan_state::record_start || (state == scan_state::field_start && byte == grammar.delimiter))
                *ends++ = at;
        }
    }
    progress.state = state;
    return ends;
}

std::uint32_t* scan(const dialect& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                    scan_progress& progress, std::uint32_t* ends) {
    scan_function* const kernel = active_scan_kernel();
    if (!grammar.escape && !grammar.comment) return kernel(grammar, text, from, to, progress, ends);
    const auto find = [&](std::optional<char> special) {
        return special ? static_cast<std::uint32_t>(
                             std::min<std::size_t>(std::string_view{text, to}.find(*special, from), to))
                       : to;
    };
    std::uint32_t next_escape = find(grammar.escape);
    std::uint32_t next_comment = find(grammar.comment);
    while (from < to) {
        if (next_escape < from) next_escape = find(grammar.escape);
        if (next_comment < from) next_comment = find(grammar.comment);
        const std::uint32_t plain_until = std::min(next_escape, next_comment);
        const bool is_plain = plain_until > from && kernel_knows(progress.state);
        const std::uint32_t until = is_plain ? plain_until : std::min(from + 16, to);
        ends = (is_plain ? kernel : scan_scalar)(grammar, text, from, until, progress, ends);
        from = until;
    }
    return ends;
}

} // namespace millrace::detail
