#pragma once

#include <cstdint>
#include <string_view>

namespace millrace::detail {

struct line_survey {
    std::uint64_t lines = 0;
    bool is_ascii = true;
};

/// Counts the line ends of a text, and finds out in the same pass whether its UTF-8 needs to be checked.
line_survey survey_lines(std::string_view text, char line_end) noexcept;

} // namespace millrace::detail
