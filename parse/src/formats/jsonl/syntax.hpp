#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Says how the values that are rows follow one another.
enum class json_layout : std::uint8_t {
    lines,    ///< Most rows end a line of their own, so a broken line hides no later row.
    array,    ///< The rows are the items of one array, or of several.
    sequence, ///< The rows ignore line ends, as when jq prints them.
};

/// Holds all that is needed to find the records of a JSON text.
struct json_syntax {
    json_layout layout = json_layout::lines;
    char line_end = '\n'; ///< This is CR only in a file that has no other line end. Otherwise a CR is a blank.
    /// If true, a row that is not an object has the columns column_1, column_2 and so on. If false, it is a bad row.
    bool takes_any_value = false;
    bool has_good_lines = true; ///< Some line at the start is valid, so skipping the others would leave rows.
    std::string rows_at;
    std::string advice; ///< Names an array inside the first value that may hold the rows. Empty if it has none.
    std::string notice;
    bool rejects_bad_rows = false; ///< on_error is set, so no message need suggest it.
    std::string comment;
    std::size_t footer_records = 0;
    std::size_t max_record_bytes = 0;
    std::size_t max_depth = 0;
    std::uint64_t first_line = 1;   ///< Where the text starts, after what is skipped.
    std::uint64_t first_offset = 0; ///< An array's opening bracket has not been passed at this offset.

    /// Returns whether the rest of a line, after a row, is another row.
    [[nodiscard]] bool may_start_next_row(std::string_view rest) const noexcept {
        const std::size_t next = rest.find_first_not_of(" \t\r");
        return next != std::string_view::npos &&
               (rest[next] == '{' || (takes_any_value && (rest[next] == '[' || next != 0)));
    }
};

} // namespace millrace::detail
