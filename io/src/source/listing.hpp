#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::detail {

// These block, and give paths in UTF-8 and in natural order. The first two throw io_error rather than return an empty
// list.

/// The files at any depth in `path`, or `path` itself if it is not a folder.
std::vector<std::string> files_at(const std::string& path, const std::stop_token& stop);

/// The files that match, and those in the folders that match.
std::vector<std::string> files_matching(const std::string& pattern, const std::stop_token& stop);

struct folder_listing {
    std::vector<std::string> files;
    std::vector<std::string> folders; ///< The folders in which a new name could change the list of files.
};

/// For a follower: adds what files_matching() would give now, which may be nothing. A folder may vanish meanwhile.
void add_present_files(const std::string& pattern, folder_listing& into);

/// Returns the archives that a pattern such as "*.zip/stops.csv" leads into. Any other pattern gives an empty list.
std::vector<std::string> archives_matching(const std::string& pattern, const std::stop_token& stop);

/// Whether `path` goes on after the name of a file that ends in .zip.
[[nodiscard]] bool leads_into_archive(const std::string& path);

/// Whether a name in a folder or an archive is hidden, or is a system's note, a document or a checksum. `part` is the
/// part of a pattern that the name fits. The name is kept if `part` asks for such names, as ".*" and "*.md" do.
[[nodiscard]] bool is_left_out(std::string_view name, bool is_file, std::string_view part = "*") noexcept;

} // namespace millrace::detail
