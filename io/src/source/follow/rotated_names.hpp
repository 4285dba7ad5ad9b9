#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace millrace::detail {

/// The names from which a rotation may have made `name`, the likeliest first: "app.log" for "app.log.1",
/// "app.log-20240301" and "app.log.2.gz". With `inside`, also for "app.1.log" and "app-2024-03-01.log".
std::vector<std::string> names_before_rotation(std::string_view name, bool inside);

/// The number in "app.log.3", which grows with the file's age. Zero if there is none, or if it is a date.
[[nodiscard]] unsigned rotation_number(std::string_view name) noexcept;

} // namespace millrace::detail
