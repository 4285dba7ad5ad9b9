#pragma once

#include <cstdint>
#include <string>

namespace millrace::detail {

/// How the objects that are rows follow one another.
enum class json_layout : std::uint8_t {
    lines,    ///< One on each line.
    array,    ///< As the items of one array.
    sequence, ///< Each over several lines, as jq prints them.
};

/// All that is needed to find the records of a JSON text.
struct json_syntax {
    json_layout layout = json_layout::lines;
    char line_end = '\n';          ///< CR only in a file that has no other. Otherwise a CR is a blank.
    bool rejects_bad_rows = false; ///< on_error is set, so no message need offer it.
    std::string comment;
    std::size_t footer_records = 0;
    std::size_t max_record_bytes = 0;
    std::size_t max_depth = 0;
    std::uint64_t first_line = 1;   ///< Where the text starts, after what is skipped.
    std::uint64_t first_offset = 0; ///< An array's opening bracket is still to come there.
};

} // namespace millrace::detail
