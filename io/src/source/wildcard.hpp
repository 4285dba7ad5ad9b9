#pragma once

#include <string_view>

namespace millrace::detail {

[[nodiscard]] inline bool has_wildcard(std::string_view pattern) noexcept {
    return pattern.find_first_of("*?[") != std::string_view::npos;
}

/// Whether one name of a path fits a pattern with `*`, `?`, `[a-z]` and `[!a-z]`. Unlike fnmatch, it
/// exists on Windows, and takes UTF-8 whatever the locale is.
[[nodiscard]] bool fits_wildcards(std::string_view name, std::string_view pattern) noexcept;

} // namespace millrace::detail
