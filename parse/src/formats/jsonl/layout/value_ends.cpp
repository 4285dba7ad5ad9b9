#include "formats/jsonl/layout/value_ends.hpp"

#include "text/json_text.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

// Inside a value, one of the two tokens around any blank is a bracket, a comma or a colon.
bool may_span_line_end(std::string_view before, std::string_view after) noexcept {
    while (!before.empty() && is_json_blank(before.back())) before.remove_suffix(1);
    while (!after.empty() && is_json_blank(after.front())) after.remove_prefix(1);
    if (before.empty()) return false;
    return after.empty() || std::string_view{",:[{"}.find(before.back()) != std::string_view::npos ||
           std::string_view{",:]}"}.find(after.front()) != std::string_view::npos;
}

std::size_t end_of_whole_values(std::string_view text, std::size_t line_bytes, const json_syntax& syntax) {
    std::size_t certain = line_bytes;
    while (certain != 0 && may_span_line_end(text.substr(0, certain), text.substr(certain))) {
        while (is_json_blank(text[certain - 1])) --certain;
        certain = text.substr(0, certain).rfind(syntax.line_end) + 1;
    }
    // The remaining lines are read as record_cursor will read them: value by value, and a broken line as a whole.
    json_parser parser;
    for (std::size_t at = certain; at < line_bytes;) {
        const std::string_view rest = text.substr(at, line_bytes - at);
        if (strip_left(rest, " \t\r\n").empty()) break;
        const std::optional<json_fault> fault = parser.parse_first(rest, syntax.max_depth);
        if (fault && fault->at == rest.size()) return certain;
        const std::size_t value_end = fault ? rest.find_first_not_of(" \t\r\n") : parser.root().end;
        const std::size_t line_end = rest.find(syntax.line_end, value_end);
        const bool ends_line = fault || !syntax.may_start_next_row(rest.substr(value_end, line_end - value_end));
        at += ends_line ? line_end + 1 : value_end;
        if (ends_line) certain = at;
    }
    return line_bytes;
}

} // namespace millrace::detail
