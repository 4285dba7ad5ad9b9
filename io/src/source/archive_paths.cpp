#include "source/archive_paths.hpp"

#include "source/listing.hpp"
#include "source/paths.hpp"
#include "source/wildcard.hpp"

#include <span>
#include <vector>

namespace millrace::detail {
namespace {

std::vector<std::string_view> names_in_entry_path(std::string_view path) {
    std::vector<std::string_view> names;
    for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
        end = path.find_first_of("/\\", begin);
        const std::string_view name = path.substr(begin, end - begin);
        const bool repeats_any_depth = name == "**" && !names.empty() && names.back() == "**";
        if (!name.empty() && name != "." && name != ".." && !repeats_any_depth) names.push_back(name);
    }
    return names;
}

bool fits_entry_pattern(std::span<const std::string_view> names, std::span<const std::string_view> parts) {
    for (; !names.empty(); names = names.subspan(1)) {
        const bool goes_to_any_depth = parts.empty() || parts.front() == "**";
        if (!parts.empty() && goes_to_any_depth && fits_entry_pattern(names, parts.subspan(1))) return true;
        const std::string_view part = goes_to_any_depth ? "*" : parts.front();
        if (names.front() != part &&
            (!fits_wildcards(names.front(), part) || is_left_out(names.front(), names.size() == 1, part)))
            return false;
        if (!goes_to_any_depth) parts = parts.subspan(1);
    }
    return parts.empty();
}

} // namespace

std::optional<archive_path> split_at_archive(std::string_view path) {
    constexpr std::string_view separators = std::filesystem::path::preferred_separator == '/' ? "/" : "/\\";
    for (std::size_t end = 0; (end = path.find_first_of(separators, end + 1)) != std::string_view::npos;) {
        if (has_suffix(path.substr(0, end), ".zip"))
            return archive_path{std::string{path.substr(0, end)}, std::string{path.substr(end + 1)}};
    }
    return std::nullopt;
}

bool is_wanted_entry(std::string_view name, std::string_view wanted) {
    const bool is_folder = name.empty() || name.back() == '/' || name.back() == '\\';
    return !is_folder && fits_entry_pattern(names_in_entry_path(name), names_in_entry_path(wanted));
}

} // namespace millrace::detail
