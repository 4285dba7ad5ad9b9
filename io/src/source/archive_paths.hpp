#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace millrace::detail {

/// A path that goes on inside a zip archive, as "feed.zip/stops.csv" and "*.zip/*.csv" may.
struct archive_path {
    std::string archive;
    std::string inside;
};

/// Splits after the first name that ends in .zip. That name may yet turn out to be a folder.
std::optional<archive_path> split_at_archive(std::string_view path);

/// Whether the entry `name` is among the files that `wanted` stands for. An archive is listed as a folder is, so
/// `wanted` is a file, a folder, a pattern, or empty for the whole.
[[nodiscard]] bool is_wanted_entry(std::string_view name, std::string_view wanted);

} // namespace millrace::detail
