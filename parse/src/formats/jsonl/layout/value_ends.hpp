#pragma once

#include "formats/jsonl/syntax.hpp"

#include <string_view>

namespace millrace::detail {

/// Tracks how deep in brackets a JSON text is. Rows open at depth 0, so the depth is -1 outside an array of rows.
struct json_nesting {
    std::int64_t depth = 0;
    bool in_string = false;
    bool in_escape = false;

    /// Advances by one byte, with the same result as scan_brackets().
    void take(char byte) noexcept {
        if (in_escape || byte == '\\') {
            in_escape = !in_escape;
        } else if (byte == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += byte == '{' || byte == '[' ? 1 : byte == '}' || byte == ']' ? -1 : 0;
        }
    }
};

/// Returns whether a valid value could go on from the text `before` a line end into the text `after` it.
bool may_span_line_end(std::string_view before, std::string_view after) noexcept;

/// Returns the end of the last line of `text` that does not end inside a value. The whole lines of `text` take
/// `line_bytes`, and `text` must start outside any value.
std::size_t end_of_whole_values(std::string_view text, std::size_t line_bytes, const json_syntax& syntax);

} // namespace millrace::detail
