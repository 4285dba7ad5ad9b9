#include "source/follow/survey.hpp"

#include "native.hpp"
#include "source/follow/rotated_names.hpp"
#include "source/paths.hpp"

#include <millrace/io/detail/compressor.hpp>

#include <iterator>
#include <tuple>

namespace millrace::detail {
namespace {

/// Adds the paths of a folder's entries. A folder that has gone, or that only lets its files be opened, has none.
void add_folder_entries(const std::string& folder, std::vector<std::string>& paths) {
    const std::filesystem::path path = path_from_utf8(folder);
    std::error_code failure;
    for (std::filesystem::directory_iterator at{path, failure}; !failure && at != end(at); at.increment(failure))
        paths.push_back(folder + utf8_of(at->path().filename()));
    if (failure && !is_missing(failure) && failure != std::errc::permission_denied)
        throw_io_error(failure, path, "list");
}

} // namespace

survey::survey(const follow_targets& targets, std::span<const file_mark* const> known, const name_events& events,
               std::span<const std::filesystem::path> left_out) {
    for (const std::filesystem::path& each : left_out)
        left_out_.insert({real_path(followed_path(each)), real_path(followed_path(each) + '/')});
    const folder_listing listing = targets.list();
    for (const std::string& folder : listing.folders) folders.insert(real_path(folder + '/'));
    std::set<std::string> homes;
    for (const file_mark* mark : known) {
        homes.emplace(folder_part(mark->path));
        names.emplace(real_path(mark->name), mark->name);
    }
    add_listed(listing.files);
    for (const auto& [path, name] : names) {
        homes.emplace(folder_part(path));
        file_names_.emplace(name_part(name));
    }

    std::vector<std::string> neighbours;
    for (const std::string& folder : homes) add_folder_entries(folder, neighbours);
    std::ranges::sort(neighbours);
    folders.merge(homes);

    // A file that is being compressed is whole only once its original has gone.
    const auto is_being_compressed = [&](const std::string& path) {
        const std::string_view original = without_compression_suffix(path);
        return original != path && std::ranges::binary_search(neighbours, original);
    };
    add_rotated(neighbours, events);
    for (found_file& each : files) each.is_stranger = !each.holds_name && is_being_compressed(each.path);
    add_renamed(neighbours, known);
    for (found_file& each : files) {
        each.move_order = events.move_order(each.path);
        each.is_original = each.move_order != 0 && !looks_rotated(events.moves().at(each.path).name);
    }
}

std::string survey::origin_of(std::string_view path) const {
    for (const std::string& name : names_before_rotation(name_part(path), true)) {
        if (file_names_.contains(name)) return name;
    }
    return std::string{name_part(path)};
}

std::string survey::real_path(const std::string& path) {
    const std::string_view folder = folder_part(path);
    auto real = real_folders_.find(folder);
    if (real == real_folders_.end()) {
        std::error_code missing;
        const std::filesystem::path found = std::filesystem::canonical(path_from_utf8(folder), missing);
        real = real_folders_.emplace(folder, missing ? folder : folder_part(followed_path(found / "name"))).first;
    }
    return real->second + std::string{name_part(path)};
}

void survey::add(found_file file) {
    file.info = native::status(path_from_utf8(file.path));
    if (file.info.type != std::filesystem::file_type::regular) return;
    if (identities_.emplace(file.info.device, file.info.inode).second) files.push_back(std::move(file));
}

bool survey::is_left_out(const std::string& path) const {
    return left_out_.contains(path) ||
           (name_part(path).starts_with(segment_prefix) && left_out_.contains(folder_part(path)));
}

void survey::add_listed(const std::vector<std::string>& listed) {
    std::vector<found_file> candidates;
    for (const std::string& name : listed) {
        std::string path = real_path(name);
        if (is_left_out(path)) continue;
        names[path] = name;
        if (std::error_code failure; std::filesystem::is_symlink(path_from_utf8(path), failure)) {
            links.push_back(path_from_utf8(name));
            const std::filesystem::path target = std::filesystem::canonical(links.back(), failure);
            if (failure) continue;
            path = followed_path(target);
            names[path] = name;
        }
        listed_paths_.insert(path);
        candidates.push_back({name, std::move(path), {}, true, true});
    }
    for (found_file& each : candidates) {
        if (const std::string* const name = name_before_rotation(each.path, false)) {
            each.name = *name;
            each.holds_name = false;
        }
        add(std::move(each));
    }
}

const std::string* survey::name_before_rotation(const std::string& path, bool inside) const {
    for (const std::string& name : names_before_rotation(name_part(path), inside)) {
        if (const auto found = names.find(std::string{folder_part(path)} + name); found != names.end())
            return &found->second;
    }
    return nullptr;
}

void survey::add_rotated(const std::vector<std::string>& neighbours, const name_events& events) {
    for (const std::string& path : neighbours) {
        if (listed_paths_.contains(path) || is_left_out(path)) continue;
        const auto moved = events.moves().find(path);
        const std::string* const name =
            moved != events.moves().end() ? &moved->second.name : name_before_rotation(path, true);
        if (name != nullptr) add({*name, path, {}});
    }
}

// A known file may have been given any name, so if one is missing, all its neighbours are asked for their inodes.
void survey::add_renamed(const std::vector<std::string>& neighbours, std::span<const file_mark* const> known) {
    std::map<std::uint64_t, const file_mark*> missing;
    for (const file_mark* mark : known) {
        if (!mark->is_ignored && !identities_.contains({mark->device, mark->inode})) missing.emplace(mark->inode, mark);
    }
    for (auto path = neighbours.begin(); path != neighbours.end() && !missing.empty(); ++path) {
        if (listed_paths_.contains(*path)) continue;
        const auto mark = missing.find(change_watch::inspect(path_from_utf8(*path)).inode);
        if (mark == missing.end()) continue;
        add({.name = mark->second->name, .path = *path, .info = {}, .is_stranger = true});
        missing.erase(mark);
    }
}

std::set<std::string> survey::differences(const survey& other) const {
    using entry = std::tuple<std::string_view, std::string_view, std::uint64_t>;
    const auto entries_of = [](const survey& look) {
        std::set<entry> entries;
        for (const found_file& each : look.files) entries.emplace(each.name, each.path, each.info.inode);
        return entries;
    };
    std::vector<entry> different;
    std::ranges::set_symmetric_difference(entries_of(*this), entries_of(other), std::back_inserter(different));
    std::set<std::string> families;
    for (const entry& each : different) families.emplace(std::get<0>(each));
    return families;
}

} // namespace millrace::detail
