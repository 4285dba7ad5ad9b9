#pragma once

#include "formats/csv/layout/sample.hpp"

namespace millrace::detail {

/// The delimiter that Excel's `sep=;` names, if `text` starts with such a line.
std::optional<char> delimiter_from_sep_line(std::string_view text) noexcept;

/// The one of comma, semicolon, tab and pipe that splits most rows of `prefix` alike. A comma, unless
/// that is the decimal mark, if none splits them.
char find_delimiter(const text_prefix& prefix, text_rules rules, char decimal);

/// The number of fields that most of the first `rows` rows have, and how many have it. Of equally
/// common ones, the first row's or else the largest. Widths under `fewest` do not count.
std::pair<std::size_t, std::size_t> usual_width(const sample& records, std::size_t rows, std::size_t fewest);

} // namespace millrace::detail
