#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::detail {

// These block, and give paths in UTF-8 and in natural order. They throw io_error rather than give none.

/// The files at any depth in `path`, or `path` itself if it is no folder.
std::vector<std::string> files_at(const std::string& path, const std::stop_token& stop);

/// The files that match, and those in the folders that match.
std::vector<std::string> files_matching(const std::string& pattern, const std::stop_token& stop);

/// Whether a name in a folder or an archive is hidden, or is a system's own note and holds no data.
[[nodiscard]] bool is_bookkeeping(std::string_view name) noexcept;

} // namespace millrace::detail
