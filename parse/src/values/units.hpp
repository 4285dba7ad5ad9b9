#pragma once

#include <span>
#include <string>
#include <vector>

namespace millrace::detail {

/// Describes what a spreadsheet's cell format has put around the numbers of a column.
struct units {
    std::vector<std::string> currencies; ///< They are listed in the order of their first use.
    bool percent = false;
    bool accountants_minus = false; ///< Some value has brackets, or a minus at the end.
};

/// Returns no units if a value holds anything but a number and one well-known unit. The result is used only for hints.
units units_in(std::span<const std::string> values);

} // namespace millrace::detail
