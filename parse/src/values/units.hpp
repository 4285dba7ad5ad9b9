#pragma once

#include <span>
#include <string>
#include <vector>

namespace millrace::detail {

/// What a spreadsheet's cell format has put around the numbers of a column.
struct units {
    std::vector<std::string> currencies; ///< In the order of their first use.
    bool percent = false;
    bool accountants_minus = false; ///< Brackets, or a minus at the end.
};

/// Nothing, if a value holds anything but a number and one well-known unit. This serves hints only.
units units_in(std::span<const std::string> values);

} // namespace millrace::detail
