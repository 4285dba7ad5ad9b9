#pragma once

#include "source/follow/name_events.hpp"
#include "source/follow/targets.hpp"

#include <millrace/io/detail/file_mark.hpp>

#include <set>

namespace millrace::detail {

/// A file that is followed, or that a rotation has made from a followed file. The files that have had one name are a
/// family.
struct found_file {
    std::string name; ///< The name of the file's family.
    std::string path; ///< The real path, which goes through no link.
    file_info info;
    bool is_listed = false;       ///< The targets themselves stand for this file.
    bool holds_name = false;      ///< The file is the newest of its family.
    bool is_stranger = false;     ///< The file counts only if the roster already knows it.
    bool is_original = false;     ///< The file was seen to leave a name that no rotation makes, so it is not a copy.
    std::uint64_t move_order = 0; ///< Not zero if the file was seen to be renamed.
};

/// One look at the folders. A rename that happens meanwhile may hide a file, which a second survey shows.
class survey {
public:
    /// `known` are the marks of the files that are followed already. It blocks.
    survey(const follow_targets& targets, std::span<const file_mark* const> known, const name_events& events,
           std::span<const std::filesystem::path> left_out);

    /// Returns the families in which the two surveys found different files.
    [[nodiscard]] std::set<std::string> differences(const survey& other) const;

    /// Returns the followed file name, in any folder, from which a rotation may have made the name of `path`. If there
    /// is none, returns the name of `path` itself.
    [[nodiscard]] std::string origin_of(std::string_view path) const;
    [[nodiscard]] bool looks_rotated(std::string_view path) const { return origin_of(path) != name_part(path); }

    std::vector<found_file> files;
    std::set<std::string> folders;            ///< The folders in which a change of names may matter.
    std::vector<std::filesystem::path> links; ///< The listed paths that are links.
    std::map<std::string, std::string> names; ///< The followed name for each real path that has one.

private:
    std::string real_path(const std::string& path);
    void add_listed(const std::vector<std::string>& listed);
    [[nodiscard]] bool is_left_out(const std::string& path) const;
    void add_rotated(const std::vector<std::string>& neighbours, const name_events& events);
    void add_renamed(const std::vector<std::string>& neighbours, std::span<const file_mark* const> known);
    [[nodiscard]] const std::string* name_before_rotation(const std::string& path, bool inside) const;
    void add(found_file file);

    std::map<std::string, std::string, std::less<>> real_folders_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> identities_;
    std::set<std::string> listed_paths_;
    std::set<std::string> file_names_;            ///< Those of `names`, without their folders.
    std::set<std::string, std::less<>> left_out_; ///< Each both as a file and as a folder.
};

} // namespace millrace::detail
