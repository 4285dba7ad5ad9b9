#include "formats/csv/scan/scanner.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// The scalar reference for the scanner, which defines what each byte does to the state.
class byte_scanner {
public:
    byte_scanner(const csv_grammar& grammar, const char* text, const scan_progress& progress,
                 std::uint32_t* ends) noexcept
        : grammar_{grammar}, text_{text}, now_{progress}, ends_{ends} {}

    void step(std::uint32_t at) noexcept {
        const char byte = text_[at];
        if (starts_line_end(text_[at - 1], byte)) ++now_.lines;
        if (static_cast<unsigned char>(byte) >= 0x80) now_.seen |= seen::non_ascii;
        if (now_.state == scan_state::escaped_unquoted || now_.state == scan_state::escaped_quoted) {
            now_.state = now_.state == scan_state::escaped_quoted ? scan_state::quoted : scan_state::unquoted;
            if (grammar_.escapes_in_quotes_only) {
                completes_delimiter(at);
            } else {
                now_.free_bytes = 0;
            }
            if (byte == '.' && grammar_.dump == dump_kind::postgres) now_.seen |= seen::end_mark;
            return;
        }
        const bool ends_delimiter = completes_delimiter(at);
        if (now_.state != scan_state::quoted) {
            now_.state = step_outside_quotes(at, ends_delimiter);
        } else if (byte == grammar_.quote) {
            now_.state = scan_state::after_quote;
        } else if (byte == grammar_.escape) {
            now_.state = scan_state::escaped_quoted;
        }
    }

    std::uint32_t* finish(scan_progress& progress) const noexcept {
        progress = now_;
        if (!grammar_.is_simple()) progress.seen &= seen::non_ascii | seen::end_mark;
        return ends_;
    }

private:
    bool completes_delimiter(std::uint32_t at) noexcept {
        const std::string_view mark = grammar_.long_delimiter;
        if (mark.empty()) return text_[at] == grammar_.delimiter && !grammar_.splits_at_blanks;
        if (now_.free_bytes + 1U < mark.size()) {
            ++now_.free_bytes;
            return false;
        }
        if (std::string_view{text_ + at + 1 - mark.size(), mark.size()} != mark) return false;
        now_.free_bytes = 0;
        return true;
    }

    bool completes_comment_mark(char byte, bool at_line_start) noexcept {
        const std::string_view mark = grammar_.comment;
        const bool goes_on =
            !mark.empty() && (at_line_start || now_.comment_bytes != 0) && byte == mark[now_.comment_bytes];
        const bool completes = goes_on && now_.comment_bytes + 1U == mark.size();
        now_.comment_bytes = goes_on && !completes ? static_cast<std::uint8_t>(now_.comment_bytes + 1) : 0;
        return completes;
    }

    scan_state step_outside_quotes(std::uint32_t at, bool ends_delimiter) noexcept {
        const char byte = text_[at];
        const scan_state state = now_.state;
        const bool at_line_start = state == scan_state::record_start || state == scan_state::indent;
        const bool opens_comment = completes_comment_mark(byte, at_line_start);
        if (grammar_.ends_record(byte, state == scan_state::record_start && text_[at - 1] == '\r')) {
            ++now_.record_ends;
            *ends_++ = at;
            return scan_state::record_start;
        }
        if (state == scan_state::comment || opens_comment) return scan_state::comment;
        if (ends_delimiter) {
            *ends_++ = at;
            return scan_state::field_start;
        }
        if (grammar_.splits_at_blanks) {
            if (grammar_.is_blank(byte)) return at_line_start ? scan_state::indent : scan_state::field_start;
            // Only now is it known that these blanks do not end the line.
            if (state == scan_state::field_start) *ends_++ = at - 1;
        }
        return step_in_field(at, at_line_start || state == scan_state::field_start);
    }

    scan_state step_in_field(std::uint32_t at, bool at_start) noexcept {
        const char byte = text_[at];
        const scan_state state = now_.state;
        if (grammar_.is_quote(byte)) {
            now_.seen |= at_start ? seen::quotes : state == scan_state::after_quote ? seen::doubled : seen::stray;
            if (state == scan_state::field_start && grammar_.is_blank(text_[at - 1])) now_.seen |= seen::irregular;
            return state == scan_state::unquoted ? scan_state::unquoted : scan_state::quoted;
        }
        if (state == scan_state::after_quote) now_.seen |= seen::irregular;
        if (grammar_.is_escape(byte, false)) return scan_state::escaped_unquoted;
        return at_start && grammar_.quote_may_follow_blanks() && grammar_.is_blank(byte) ? scan_state::field_start
                                                                                         : scan_state::unquoted;
    }

    const csv_grammar& grammar_;
    const char* text_;
    scan_progress now_;
    std::uint32_t* ends_;
};

/// Returns the first position from `from` on at which a comment could start, or the end of `text`.
std::uint32_t find_possible_comment(std::string_view mark, std::string_view text, std::uint32_t from) noexcept {
    for (std::size_t at = text.find(mark[0], from); at != std::string_view::npos; at = text.find(mark[0], at + 1)) {
        const bool may_start_line = at == from || static_cast<unsigned char>(text[at - 1]) <= ' ';
        if (may_start_line && mark.starts_with(text.substr(at, mark.size()))) return static_cast<std::uint32_t>(at);
    }
    return static_cast<std::uint32_t>(text.size());
}

/// Passes over the text of a comment, up to a byte that may end it.
std::uint32_t pass_comment(const char* text, std::uint32_t from, std::uint32_t to, scan_progress& progress) noexcept {
    unsigned all_bytes = 0;
    for (; from < to && !is_line_end(text[from]); ++from) all_bytes |= static_cast<unsigned char>(text[from]);
    if (all_bytes >= 0x80) progress.seen |= seen::non_ascii;
    return from;
}

} // namespace

std::uint32_t* scan_scalar(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                           scan_progress& progress, std::uint32_t* ends) {
    byte_scanner scanner{grammar, text, progress, ends};
    for (std::uint32_t at = from; at < to; ++at) scanner.step(at);
    return scanner.finish(progress);
}

std::uint32_t* scan(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                    scan_progress& progress, std::uint32_t* ends) {
    scan_function& kernel = active_scan_kernel(grammar);
    if (grammar.comment.empty()) return kernel(grammar, text, from, to, progress, ends);
    while (from < to) {
        if (progress.state == scan_state::comment) {
            if (grammar.long_delimiter.empty()) from = pass_comment(text, from, to, progress); // See free_bytes.
        } else if (progress.comment_bytes == 0) {
            const std::uint32_t until = find_possible_comment(grammar.comment, {text, to}, from);
            ends = kernel(grammar, text, from, until, progress, ends);
            from = until;
        }
        const std::uint32_t until = std::min(from + 1, to);
        ends = scan_scalar(grammar, text, from, until, progress, ends);
        from = until;
    }
    return ends;
}

} // namespace millrace::detail
