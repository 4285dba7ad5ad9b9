// This file finds the files that a roster already knows. roster_family.cpp deals with the unknown files.

#include "source/follow/roster.hpp"

#include "native.hpp"
#include "source/paths.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/detail/printable.hpp>

namespace millrace::detail {

roster::roster(follow_targets targets, std::vector<file_mark> resumed, const follow_options& options)
    : targets_{std::move(targets)}, options_{options}, is_fresh_{resumed.empty()} {
    for (file_mark& mark : resumed) {
        if (mark.name.empty()) continue; // This mark only says that this is not the first start.
        mark.name = followed_path(path_from_utf8(mark.name));
        mark.path = followed_path(path_from_utf8(mark.path));
        families[mark.name].emplace_back(mark);
    }
}

void roster::update() {
    // Without events, every look is a survey, which can wait until the known files have been read.
    if (!options_.once && (!watch_.must_poll() || stirred.empty())) take_events();
    if (needs_survey_) look_at_folders();
}

void roster::take_events() {
    const watched_changes changes = watch_.take();
    events_.add(changes, names_);
    for (const std::string& name : events_.take_missed()) {
        losses.push_back(
            printable(targets_.shown(name)) +
            ": a file of this name was made and deleted again before it could be read; all its lines are lost");
    }
    needs_survey_ = needs_survey_ || changes.is_more_than_writes;
    for (const int written : changes.written) {
        const auto file = watched_.find(written);
        if (file == watched_.end()) { // A file that was taken for a copy may turn out not to be one.
            needs_survey_ = true;
        } else {
            file->second->may_have_grown = true;
            stirred.insert(file->second->mark.name);
        }
    }
    if (changes.is_complete) return;
    for (const auto& each : watched_) each.second->was_watched = false;
}

survey roster::take_survey() {
    std::vector<const file_mark*> known;
    for (const auto& [name, members] : families) {
        for (const followed_file& each : members) {
            if (each.state != file_standing::dormant) known.push_back(&each.mark);
        }
    }
    return {targets_, known, events_, options_.left_out};
}

// The folders are watched before the second survey, so whatever the second survey misses arrives as an event.
void roster::look_at_folders() {
    const survey first = take_survey();
    names_ = first.names;
    std::vector<std::filesystem::path> paths = first.links;
    for (const std::string& each : targets_.files()) paths.push_back(path_from_utf8(each));
    for (const std::string& each : targets_.folders()) paths.push_back(path_from_utf8(each));
    for (const std::string& each : first.folders) paths.push_back(path_from_utf8(each));
    if (!options_.once) watch_.add_folders(paths);
    if (!has_surveyed_) require_fitting_position(first);
    has_surveyed_ = true;

    const std::vector<bool> is_known = find_known_files(first);
    const survey second = take_survey();
    std::set<std::string> restless = first.differences(second);
    std::map<std::string, newcomers> others;
    for (std::size_t index = 0; index < first.files.size(); ++index) {
        const found_file& each = first.files[index];
        if (is_known[index] || each.is_stranger) continue;
        others[each.name].push_back(&each);
        families[each.name];
    }
    needs_survey_ = false;
    if (!options_.once && !watch_.must_poll()) take_events();
    for (const found_file& each : first.files) {
        if (each.move_order != events_.move_order(each.path)) restless.insert(each.name);
    }
    for (const found_file& each : first.files) {
        if (!restless.contains(each.name)) events_.see(each.path);
    }
    try {
        const std::list<found_file> copies = send_copies_home(first, others, restless);
        for (auto& [name, members] : families) {
            try {
                if (!restless.contains(name)) settle_family(members, std::move(others[name])); // H2
            } catch (const names_changed&) {
                restless.insert(name);
            }
        }
    } catch (...) {
        needs_survey_ = true;
        throw;
    }
    std::erase_if(families, [](const auto& each) { return each.second.empty(); });
    const bool is_settled = restless.empty() && first.folders == second.folders;
    needs_survey_ = needs_survey_ || !is_settled;
    if (!is_settled) return;
    is_fresh_ = false;
    if (!needs_survey_ && !watch_.must_poll()) events_.catch_up();
}

// A mark whose name the targets do not stand for may belong to a folder that has been moved.
void roster::require_fitting_position(const survey& found) {
    std::map<std::uint64_t, const found_file*> by_inode;
    std::set<std::string_view> listed_names;
    for (const found_file& each : found.files) {
        if (each.is_listed) by_inode.emplace(each.info.inode, &each);
        if (each.is_listed) listed_names.insert(each.name);
    }
    std::map<std::string, family> renamed;
    bool fits_any = families.empty();
    for (auto& [name, members] : families) {
        const std::string* new_name = listed_names.contains(name) ? &name : nullptr;
        for (auto each = members.begin(); each != members.end() && new_name == nullptr; ++each) {
            const auto same = by_inode.find(each->mark.inode);
            if (same == by_inode.end() || each->mark.head.bytes == 0) continue;
            const owned_handle file = open(same->second->path, same->first);
            if (file && each->mark.head.starts(text_probe{*file}.head())) new_name = &same->second->name;
        }
        if (new_name == nullptr && targets_.include(name)) new_name = &name;
        fits_any = fits_any || new_name != nullptr;
        for (followed_file& each : members) {
            followed_file& kept = renamed[new_name != nullptr ? *new_name : name].emplace_back(each.mark);
            if (new_name != nullptr) kept.mark.name = *new_name;
            if (new_name == nullptr) kept.state = file_standing::dormant;
        }
    }
    if (!fits_any) {
        throw io_error{
            std::make_error_code(std::errc::invalid_seek), path_from_utf8(families.begin()->first),
            "the position to resume from is one of this file, and fits none of those that are to be followed"};
    }
    families = std::move(renamed);
}

// A device's number may change with a reboot, so a resumed mark is found by its inode alone.
std::vector<bool> roster::find_known_files(const survey& found) {
    std::multimap<std::uint64_t, std::size_t> by_inode;
    for (std::size_t index = 0; index < found.files.size(); ++index)
        by_inode.emplace(found.files[index].info.inode, index);
    std::vector<bool> is_known(found.files.size());
    for (auto& [name, members] : families) {
        for (followed_file& file : members) {
            if (file.state == file_standing::dormant) continue;
            const found_file* place = nullptr;
            for (auto [each, end] = by_inode.equal_range(file.mark.inode); each != end; ++each) {
                const found_file& candidate = found.files[each->second];
                const bool is_same =
                    candidate.info.device == file.mark.device || (!file.checked.exists() && place == nullptr);
                // An old rotated file is never listed, so a listed file has reused its inode.
                if (is_same && !is_known[each->second] && !(file.mark.is_ignored && candidate.is_listed))
                    place = &candidate;
            }
            find(file, place);
            if (file.state != file_standing::present) continue;
            MILLRACE_ASSERT(!is_known[static_cast<std::size_t>(place - found.files.data())], "H1");
            is_known[static_cast<std::size_t>(place - found.files.data())] = true;
        }
    }
    return is_known;
}

void roster::find(followed_file& file, const found_file* place) {
    const file_standing before = file.state;
    file.holds_name = place != nullptr && place->holds_name && place->name == file.mark.name;
    if (place != nullptr && file.mark.path != place->path) stirred.insert(file.mark.name);
    if (place != nullptr) file.mark.path = place->path;
    // An empty file has nothing by which to tell it from another that has reused its inode.
    if (place != nullptr && !file.handle && file.mark.head.bytes == 0 &&
        (place->is_stranger || place->name != file.mark.name))
        place = nullptr;
    if (place != nullptr && before == file_standing::present && place->info == file.checked) return;

    if (place != nullptr && !file.handle) {
        owned_handle opened = open(place->path, file.mark.inode);
        if (!opened) { // It is being renamed, so its family is left for the next survey.
            file.state = file_standing::present;
            file.may_have_grown = true;
            stirred.insert(file.mark.name);
            return;
        }
        keep_open(file, std::move(opened));
    }
    const bool fits = file.handle && !file.was_truncated && check(file);
    file.was_truncated = file.was_truncated || (file.handle && !fits);
    file.state = !fits ? file_standing::orphan : place != nullptr ? file_standing::present : file_standing::away;
    stirred.insert(file.mark.name);
}

} // namespace millrace::detail
