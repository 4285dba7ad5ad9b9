#include "source/follow/name_events.hpp"

#include "source/follow/targets.hpp"

namespace millrace::detail {

void name_events::add(const watched_changes& changes, const std::map<std::string, std::string>& names) {
    if (!changes.is_complete) {
        is_complete_ = false;
        moves_.clear(); // Other files may have those paths by now.
        return;
    }
    for (const name_change& change : changes.names) {
        const std::string path = followed_path(change.path);
        const auto followed = names.find(path);
        if (followed != names.end()) was_vacant_[path] |= !change.has_come;
        const auto earlier = moves_.extract(path);
        if (change.rename == 0) continue;
        if (change.has_come) {
            if (change.rename == rename_under_way_) moves_.emplace(path, moving_);
        } else if (earlier || followed != names.end()) {
            rename_under_way_ = change.rename;
            moving_ = earlier ? earlier.mapped() : move{followed->second, ++move_count_};
        }
    }
}

bool name_events::may_have_replaced(const std::string& path) const {
    const auto changed = was_vacant_.find(path);
    return changed == was_vacant_.end() ? !is_complete_ : !changed->second;
}

} // namespace millrace::detail
