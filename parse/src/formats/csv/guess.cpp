#include "formats/csv/scanner.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// The position after the first line end from `at`, or zero.
std::size_t after_line_end(std::string_view chunk, std::size_t at) noexcept {
    // In windows, or a file without one of the two bytes would be searched to the chunk's end.
    for (constexpr std::size_t window_bytes = 512; at < chunk.size(); at += window_bytes) {
        const std::string_view window = chunk.substr(at, window_bytes);
        const std::size_t found = std::min(window.find('\n'), window.find('\r'));
        if (found != std::string_view::npos) return at + found + 1;
    }
    return 0;
}

} // namespace

// An odd run of quotes with a separator on just one side gives its role away:
//     ,"a    opens a field
//     a",    closes one
// From there on, counting quotes says which line end is outside.
std::size_t guess_record_start(const dialect& grammar, std::string_view chunk, bool weigh_quotes) noexcept {
    const std::size_t first = after_line_end(chunk, 0);
    if (first == 0 || !weigh_quotes) return first;
    std::optional<bool> inside;
    std::size_t line_start = first;
    for (std::size_t at = first; at < chunk.size();) {
        const std::size_t quote = chunk.find('"', at);
        if (inside == false) {
            if (line_start <= at) line_start = after_line_end(chunk, at);
            if (line_start == 0) break;
            if (line_start <= quote) return line_start;
        }
        at = chunk.find_first_not_of('"', quote);
        if (at == std::string_view::npos) break;
        if ((at - quote) % 2 == 0) continue;
        const bool separator_before = grammar.is_separator(chunk[quote - 1]);
        if (separator_before != grammar.is_separator(chunk[at])) {
            inside = separator_before;
        } else if (inside) {
            inside = separator_before && !*inside;
        }
    }
    return first;
}

} // namespace millrace::detail
