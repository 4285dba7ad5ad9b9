// A followed "app.1.log" or "old/app.log.1" may be a log of its own, or a copy that a rotation has made of "app.log".
// Its name does not say which, so it starts a family of its own unless its text shows it to be a copy.
// The families whose names have one origin are kin.

#include "source/follow/roster.hpp"

namespace millrace::detail {
namespace {

/// The names of the families that have one origin, for each origin from which some of them look rotated.
std::map<std::string, std::vector<std::string>> group_kin(const survey& found,
                                                          const std::map<std::string, roster::family>& families) {
    std::map<std::string, std::vector<std::string>> groups;
    for (const auto& each : families) groups[found.origin_of(each.first)].push_back(each.first);
    std::erase_if(groups, [](const auto& group) {
        const auto is_origin = [&](const std::string& name) { return name_part(name) == group.first; };
        return std::ranges::all_of(group.second, is_origin);
    });
    return groups;
}

} // namespace

/// Moves each copy among the newcomers to the family of its original, and returns the list that owns the moved entries.
/// Kin are settled together or not at all (H2).
std::list<found_file> roster::send_copies_home(const survey& found, std::map<std::string, newcomers>& others,
                                               std::set<std::string>& restless) {
    std::list<found_file> copies;
    const auto leaves_family = [&](const found_file& newcomer, std::span<const std::string> kin) {
        if (!found.looks_rotated(newcomer.path)) return false;
        found_file copy = newcomer;
        copy.holds_name = false;
        if (const std::string* const home = family_with_mark_for(copy, kin)) {
            if (*home == newcomer.name) return false;
            copy.name = *home;
            copies.push_back(std::move(copy));
            return true;
        }
        return std::ranges::any_of(kin, [&](const std::string& name) {
            if (name == newcomer.name) return false;
            // The newcomer may be a copy of a log that is also new, so it waits until the two can be compared.
            const bool must_wait = !is_fresh_ && !found.looks_rotated(name) && found.looks_rotated(newcomer.name) &&
                                   std::ranges::any_of(others[name], &found_file::holds_name);
            needs_survey_ = needs_survey_ || must_wait;
            return must_wait || is_early_copy(copy, families.at(name));
        });
    };

    for (const std::string& name : restless) families[name];
    for (const auto& group : group_kin(found, families)) {
        const std::vector<std::string>& kin = group.second;
        try {
            if (std::ranges::any_of(kin, [&](const std::string& name) { return restless.contains(name); }))
                throw names_changed{};
            for (const std::string& name : kin) orphan_drained_files(families.at(name));
            for (const std::string& name : kin)
                std::erase_if(others[name], [&](const found_file* each) { return leaves_family(*each, kin); });
        } catch (const names_changed&) {
            restless.insert(kin.begin(), kin.end());
        }
    }
    for (const found_file& each : copies) others[each.name].push_back(&each);
    return copies;
}

/// Of the marks that the copy may take over, the mark that has come furthest decides.
const std::string* roster::family_with_mark_for(const found_file& copy, std::span<const std::string> kin) {
    const owned_handle file = open(copy.path, copy.info.inode);
    if (!file) throw names_changed{};
    const text_probe probe{*file};
    const followed_file* original = nullptr;
    for (const std::string& name : kin) {
        for (const followed_file& each : families.at(name)) {
            if (each.state != file_standing::orphan) continue;
            if (original != nullptr && each.mark.at.offset <= original->mark.at.offset) continue;
            const text_probe::fit fit = probe.compare(each.mark);
            if (fit != text_probe::fit::other && may_be_copy(copy, each, fit)) original = &each;
        }
    }
    return original != nullptr ? &original->mark.name : nullptr;
}

} // namespace millrace::detail
