#include "formats/csv/scan/scanner.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// Returns the position after the first unescaped line end from `at` on, or zero if there is none.
std::size_t after_line_end(const csv_grammar& grammar, std::string_view chunk, std::size_t at) noexcept {
    // The search goes window by window, or a file that lacks CR or LF would be searched to the chunk's end for that
    // byte.
    for (constexpr std::size_t window_bytes = 512; at < chunk.size();) {
        const std::string_view window = chunk.substr(at, window_bytes);
        const std::size_t found = std::min(window.find(grammar.feeds_are_text ? '\r' : '\n'),
                                           window.find(grammar.returns_are_text ? '\n' : '\r'));
        at += found != std::string_view::npos ? found + 1 : window_bytes;
        if (found != std::string_view::npos && (at < 2 || chunk[at - 2] != grammar.escape)) return at;
    }
    return 0;
}

bool may_be_in_separator(const csv_grammar& grammar, char byte) noexcept {
    return is_line_end(byte) || grammar.delimiter_text().find(byte) != std::string_view::npos ||
           (grammar.splits_at_blanks && grammar.is_blank(byte));
}

} // namespace

// An odd run of quotes with a separator on just one side gives its role away:
//     ,"a    opens a field
//     a",    closes one
// From there on, counting quotes says which line end is outside.
std::size_t guess_record_start(const csv_grammar& grammar, std::string_view chunk, bool weigh_quotes) noexcept {
    const std::size_t first = after_line_end(grammar, chunk, 0);
    if (first == 0 || !weigh_quotes || !grammar.has_quotes()) return first;
    std::optional<bool> inside;
    std::size_t line_start = first;
    for (std::size_t at = first; at < chunk.size();) {
        const std::size_t quote = chunk.find(grammar.quote, at);
        if (inside == false) {
            if (line_start <= at) line_start = after_line_end(grammar, chunk, at);
            if (line_start == 0) break;
            if (line_start <= quote) return line_start;
        }
        at = chunk.find_first_not_of(grammar.quote, quote);
        if (at == std::string_view::npos) break;
        if ((at - quote) % 2 == 0) continue;
        const bool separator_before = may_be_in_separator(grammar, chunk[quote - 1]);
        if (separator_before != may_be_in_separator(grammar, chunk[at])) {
            inside = separator_before;
        } else if (inside) {
            inside = separator_before && !*inside;
        }
    }
    return first;
}

} // namespace millrace::detail
