#pragma once

#include "source/listing.hpp"

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The files, folders and patterns that are followed. Its paths are absolute, in UTF-8, and have forward slashes.
class follow_targets {
public:
    /// Looks at what each path is, so it blocks.
    explicit follow_targets(std::span<const std::filesystem::path> given);

    /// The files that the targets stand for now, and the folders in which that can change. It blocks.
    [[nodiscard]] folder_listing list() const;

    /// Whether a file at this path would be listed.
    [[nodiscard]] bool include(std::string_view path) const;

    /// The targets that are single files, whether they exist or not.
    [[nodiscard]] const std::vector<std::string>& files() const noexcept { return files_; }
    [[nodiscard]] const std::vector<std::string>& folders() const noexcept { return folders_; }

    /// The path as the user would write it.
    [[nodiscard]] std::string shown(const std::string& path) const;

private:
    std::vector<std::string> files_;
    std::vector<std::string> folders_;
    std::vector<std::string> patterns_;
    std::string working_folder_; ///< With a slash at its end. Empty unless a target is relative.
};

/// A path in the form that follow_targets has.
std::string followed_path(const std::filesystem::path& path);

inline std::string_view folder_part(std::string_view path) noexcept { return path.substr(0, path.rfind('/') + 1); }
inline std::string_view name_part(std::string_view path) noexcept { return path.substr(path.rfind('/') + 1); }

} // namespace millrace::detail
