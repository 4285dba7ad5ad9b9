#pragma once

#include <millrace/io/detail/change_watch.hpp>

#include <map>
#include <string>
#include <utility>

namespace millrace::detail {

/// What the events of a watch have told about names. They are only hints: any of them may be missing, and then the
/// folders alone decide.
class name_events {
public:
    /// Where a file that was followed under `name` has gone.
    struct move {
        std::string name;
        std::uint64_t order = 0; ///< Counts the files that have left a followed name.
    };

    /// `names` gives the followed name of each real path that has such a name.
    void add(const watched_changes& changes, const std::map<std::string, std::string>& names);

    /// Returns the moves, keyed by each file's present real path.
    [[nodiscard]] const std::map<std::string, move>& moves() const noexcept { return moves_; }

    /// Returns zero unless the file at `path` is among moves().
    [[nodiscard]] std::uint64_t move_order(const std::string& path) const {
        const auto found = moves_.find(path);
        return found != moves_.end() ? found->second.order : 0;
    }

    /// Whether the file at `path` may have taken that name in one step, as a new version of the old file does.
    [[nodiscard]] bool may_have_replaced(const std::string& path) const;

    /// A survey has found the file at `path`.
    void see(const std::string& path) { unseen_.erase(path); }
    /// Records that the file at `path` is followed from now on.
    void settle(const std::string& path) { was_vacant_.erase(path); }
    /// The followed names of the files that have come and gone between two surveys.
    std::vector<std::string> take_missed() noexcept { return std::exchange(missed_, {}); }
    /// Records that all the folders have been surveyed since events were last lost.
    void catch_up() noexcept { is_complete_ = true; }

private:
    void track_unseen(const name_change& change, const std::string& path, const std::string* name);

    std::map<std::string, move> moves_;
    std::uint32_t rename_under_way_ = 0; ///< The latest rename of which only the first half has been seen.
    move moving_;
    std::uint64_t move_count_ = 0;
    std::map<std::string, bool> was_vacant_;    ///< For each followed name that has changed hands.
    std::map<std::string, std::string> unseen_; ///< The followed name of each file that no survey has found yet.
    std::map<std::uint32_t, std::string> unseen_moving_; ///< The same names, keyed by the number of a half-done rename.
    std::vector<std::string> missed_;
    bool is_complete_ = false;
};

} // namespace millrace::detail
