#pragma once

#include "formats/jsonl/syntax.hpp"

#include <string_view>

namespace millrace::detail {

/// How deep in brackets a JSON text is. Rows open at depth 0, so the depth is -1 outside an array of rows.
struct json_nesting {
    std::int64_t depth = 0;
    bool in_string = false;
    bool in_escape = false;

    /// One byte at a time, with the result of scan_brackets().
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

/// Whether a valid value could go on from the text `before` a line end into the text `after` it.
bool may_span_line_end(std::string_view before, std::string_view after) noexcept;

/// The end of the last line of `text` that is inside no value. Its whole lines take `line_bytes`, and it starts
/// outside any value.
std::size_t end_of_whole_values(std::string_view text, std::size_t line_bytes, const json_syntax& syntax);

} // namespace millrace::detail
