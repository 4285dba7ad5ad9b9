#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::detail {

// These block, and give paths in UTF-8 and in natural order. The first two throw io_error rather than give none.

/// The files at any depth in `path`, or `path` itself if it is no folder.
std::vector<std::string> files_at(const std::string& path, const std::stop_token& stop);

/// The files that match, and those in the folders that match.
std::vector<std::string> files_matching(const std::string& pattern, const std::stop_token& stop);

struct folder_listing {
    std::vector<std::string> files;
    std::vector<std::string> folders; ///< In which a new name could change the files.
};

/// For a follower: adds what files_matching() would give now, which may be nothing. A folder may vanish meanwhile.
void add_present_files(const std::string& pattern, folder_listing& into);

/// Whether a name in a folder or an archive is hidden, or is a system's own note and holds no data.
[[nodiscard]] bool is_bookkeeping(std::string_view name) noexcept;

} // namespace millrace::detail
