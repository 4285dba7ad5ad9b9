#include "source/follow/name_events.hpp"

#include "source/follow/targets.hpp"

#include <millrace/io/detail/compressor.hpp>

namespace millrace::detail {

void name_events::add(const watched_changes& changes, const std::map<std::string, std::string>& names) {
    if (!changes.is_complete) {
        is_complete_ = false;
        moves_.clear(); // Other files may have those paths by now.
        unseen_.clear();
        return;
    }
    for (const name_change& change : changes.names) {
        const std::string path = followed_path(change.path);
        const auto followed = names.find(path);
        if (followed != names.end()) was_vacant_[path] |= !change.has_come;
        track_unseen(change, path, followed != names.end() ? &followed->second : nullptr);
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

// A file that is being compressed lives on in its compressed copy.
void name_events::track_unseen(const name_change& change, const std::string& path, const std::string* name) {
    if (const auto gone = unseen_.extract(path)) {
        if (change.has_come || change.rename == 0) {
            missed_.push_back(gone.mapped());
        } else {
            unseen_moving_ = {{change.rename, gone.mapped()}};
        }
    }
    if (!change.has_come) return;
    if (const auto moved = unseen_moving_.extract(change.rename)) {
        unseen_.emplace(path, moved.mapped());
    } else if (const auto original = unseen_.extract(std::string{without_compression_suffix(path)})) {
        unseen_.emplace(path, original.mapped());
    } else if (change.rename == 0 && name != nullptr && without_compression_suffix(path) == path) {
        unseen_.emplace(path, *name);
    }
}

bool name_events::may_have_replaced(const std::string& path) const {
    const auto changed = was_vacant_.find(path);
    return changed == was_vacant_.end() ? !is_complete_ : !changed->second;
}

} // namespace millrace::detail
