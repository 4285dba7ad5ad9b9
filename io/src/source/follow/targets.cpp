#include "source/follow/targets.hpp"

#include "native.hpp"
#include "source/paths.hpp"
#include "source/wildcard.hpp"

namespace millrace::detail {
namespace {

std::string with_wildcards_escaped(std::string_view text) {
    std::string escaped;
    for (const char each : text) escaped += has_wildcard({&each, 1}) ? std::string{'[', each, ']'} : std::string{each};
    return escaped;
}

std::vector<std::string> normal_parts(std::string_view path) {
    std::vector<std::string> parts;
    for (const std::filesystem::path& part : path_from_utf8(path).lexically_normal()) {
        if (!part.empty()) parts.push_back(utf8_of(part));
    }
    return parts;
}

/// A folder that fits stands for all that is below it.
bool fits_path_pattern(std::span<const std::string> path, std::span<const std::string> pattern) {
    if (pattern.empty()) return true;
    if (path.empty()) return false;
    if (pattern.front() == "**")
        return fits_path_pattern(path, pattern.subspan(1)) || fits_path_pattern(path.subspan(1), pattern);
    return fits_wildcards(path.front(), pattern.front()) && fits_path_pattern(path.subspan(1), pattern.subspan(1));
}

} // namespace

std::string followed_path(const std::filesystem::path& path) {
    const std::u8string text = std::filesystem::absolute(path).generic_u8string();
    return {text.begin(), text.end()};
}

follow_targets::follow_targets(std::span<const std::filesystem::path> given) {
    if (given.empty()) throw usage_error{"the list of files to follow is empty"};
    for (const std::filesystem::path& each : given) {
        refuse_nul(each, "open");
        if (each.empty()) throw_io_error(std::make_error_code(std::errc::no_such_file_or_directory), each, "open");
        const std::string path = followed_path(each);
        if (each.is_relative()) working_folder_ = folder_part(followed_path("name"));
        const std::size_t implied_bytes =
            each.is_relative() && path.starts_with(working_folder_) ? working_folder_.size() : 0;
        std::error_code missing;
        const std::filesystem::file_status found = std::filesystem::status(each, missing);
        if (is_directory(found)) {
            folders_.push_back(path);
        } else if (!exists(found) && has_wildcard(path.substr(implied_bytes))) {
            patterns_.push_back(with_wildcards_escaped(path.substr(0, implied_bytes)) + path.substr(implied_bytes));
        } else {
            files_.push_back(path);
        }
    }
}

folder_listing follow_targets::list() const {
    folder_listing found;
    found.files = files_;
    for (const std::string& folder : folders_) add_present_files(with_wildcards_escaped(folder), found);
    for (const std::string& pattern : patterns_) add_present_files(pattern, found);
    return found;
}

bool follow_targets::include(std::string_view path) const {
    const std::vector<std::string> parts = normal_parts(path);
    const auto is_named = [&](const std::string& file) { return normal_parts(file) == parts; };
    const auto fits = [&](const std::string& pattern) { return fits_path_pattern(parts, normal_parts(pattern)); };
    const auto holds = [&](const std::string& folder) { return fits(with_wildcards_escaped(folder)); };
    return std::ranges::any_of(files_, is_named) || std::ranges::any_of(folders_, holds) ||
           std::ranges::any_of(patterns_, fits);
}

std::string follow_targets::shown(const std::string& path) const {
    return path.substr(path.starts_with(working_folder_) ? working_folder_.size() : 0);
}

} // namespace millrace::detail
