#pragma once

#include "source/follow/followed_file.hpp"
#include "source/follow/survey.hpp"
#include "source/follow/text_probe.hpp"

#include <algorithm>
#include <list>
#include <unordered_map>

namespace millrace::detail {

/// Knows which files are followed, through renames, truncations, copies and compression. Every member may block.
///
/// H1: each mark belongs to one file, and each file has at most one mark. So no line is read twice.
/// H2: a mark is given to a copy or dropped, and a file is taken for new, only when two surveys agree on its family,
///     and the marks were compared with their files between the two. So no rotation is seen half done.
class roster {
public:
    /// From the oldest file to the newest.
    using family = std::list<followed_file>;

    roster(follow_targets targets, std::vector<file_mark> resumed, const follow_options& options);

    /// Takes the watch's events, and looks at the folders if names may have changed.
    void update();
    /// Whether update() has work left without any event.
    [[nodiscard]] bool is_unsettled() const noexcept { return needs_survey_; }
    void unsettle() noexcept { needs_survey_ = true; }
    [[nodiscard]] bool is_fresh() const noexcept { return is_fresh_; }

    /// Opens the file if it is closed, and brings its size up to date. Returns false if the file has left its path or
    /// no longer fits its mark, which the next update() sorts out.
    bool refresh(followed_file& file);

    [[nodiscard]] std::ptrdiff_t count_away() const noexcept {
        return std::ranges::count(open_, file_standing::away, &followed_file::state);
    }
    [[nodiscard]] const follow_targets& targets() const noexcept { return targets_; }
    [[nodiscard]] const change_watch& watch() const noexcept { return watch_; }

    std::map<std::string, family> families;
    std::set<std::string> stirred; ///< The families in which a file may have grown.
    std::vector<std::string> losses;

private:
    /// Thrown when a file is not where the survey saw it.
    struct names_changed {};
    using newcomers = std::vector<const found_file*>;

    void take_events();
    void look_at_folders();
    survey take_survey();
    std::vector<bool> find_known_files(const survey& found);
    void find(followed_file& file, const found_file* place);
    void require_fitting_position(const survey& found);

    // In roster_handles.cpp:
    owned_handle open(const std::string& path, std::uint64_t inode);
    void keep_open(followed_file& file, owned_handle handle);
    bool check(followed_file& file);

    // In roster_kin.cpp:
    std::list<found_file> send_copies_home(const survey& found, std::map<std::string, newcomers>& others,
                                           std::set<std::string>& restless);
    const std::string* family_with_mark_for(const found_file& copy, std::span<const std::string> kin);

    // In roster_family.cpp:
    static void orphan_drained_files(family& members) noexcept;
    void settle_family(family& members, newcomers others);
    void hand_marks_to_copies(family& members, newcomers& others, text_probe::fit wanted);
    [[nodiscard]] bool may_be_copy(const found_file& other, const followed_file& original,
                                   text_probe::fit wanted) const;
    bool is_early_copy(const found_file& other, family& members);
    void admit(const found_file& found, family& members);
    void attach(followed_file& file, const found_file& found, owned_handle handle);
    void report_loss(const followed_file& file, std::uint64_t kept_bytes);
    void release(followed_file& file);

    follow_targets targets_;
    follow_options options_;
    change_watch watch_;
    name_events events_;
    std::map<std::string, std::string> names_; ///< Of the last survey.
    std::unordered_map<int, followed_file*> watched_;
    std::vector<followed_file*> open_;
    std::uint64_t uses_ = 0;
    bool is_fresh_; ///< No position was given, and no survey has been settled yet.
    bool has_surveyed_ = false;
    bool needs_survey_ = true;
};

} // namespace millrace::detail
