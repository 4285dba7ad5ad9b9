#pragma once

#include <millrace/io/detail/change_watch.hpp>

#include <map>
#include <string>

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

    /// `names` gives the followed name of each real path that has one.
    void add(const watched_changes& changes, const std::map<std::string, std::string>& names);

    /// By their present real paths.
    [[nodiscard]] const std::map<std::string, move>& moves() const noexcept { return moves_; }

    /// Zero unless the file at `path` is one of those.
    [[nodiscard]] std::uint64_t move_order(const std::string& path) const {
        const auto found = moves_.find(path);
        return found != moves_.end() ? found->second.order : 0;
    }

    /// Whether the file at `path` may have taken that name in one step, as a new version of the old file does.
    [[nodiscard]] bool may_have_replaced(const std::string& path) const;

    /// The file at `path` is known from here on.
    void settle(const std::string& path) { was_vacant_.erase(path); }
    /// All the folders have been looked at since events were last lost.
    void catch_up() noexcept { is_complete_ = true; }

private:
    std::map<std::string, move> moves_;
    std::uint32_t rename_under_way_ = 0; ///< The last of which only the first half has been seen.
    move moving_;
    std::uint64_t move_count_ = 0;
    std::map<std::string, bool> was_vacant_; ///< For each followed name that has changed hands.
    bool is_complete_ = false;
};

} // namespace millrace::detail
