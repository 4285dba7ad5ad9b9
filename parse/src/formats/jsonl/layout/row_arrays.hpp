#pragma once

#include "text/json_text.hpp"

namespace millrace::detail {

/// Describes an array inside a value, which rows_at could name.
struct row_array {
    std::string path;
    std::size_t bytes = 0;
    json_kind first_item = json_kind::null;
};

/// Returns the non-empty arrays near the top of the value, the largest first. The value may be cut short.
std::vector<row_array> find_row_arrays(const json_parser& parsed);

} // namespace millrace::detail
