#pragma once

#include "handle.hpp"

#include <millrace/io/detail/change_watch.hpp>

#include <deque>
#include <optional>

namespace millrace::detail {

/// Hands out, in order, the files that have one name over time. It follows their renames, so a reader
/// that is several rotations behind still finds each file, wherever in the folder it is by then.
class rotation {
public:
    explicit rotation(std::filesystem::path path) noexcept : path_{std::move(path)} {}

    /// The file that has the name now. Null if it is no regular file.
    task<owned_handle> open_first();

    /// The file after the last one given, or null. It counts only once it has bytes, since until then
    /// its writer may not have left the old one. What the old one gained meanwhile wakes no wait().
    task<owned_handle> open_next();

    /// Whether open_next() may have something that it has not given.
    [[nodiscard]] bool may_have_next() const noexcept { return may_have_next_; }

    /// Whether the last file given took the name from its forerunner in one step, as a new version does.
    [[nodiscard]] bool was_replaced() const noexcept { return was_replaced_; }

    /// Waits until a file may have been written, or its name have changed.
    task<void> wait();

private:
    /// A file that has had the name, and has not been given yet.
    struct successor {
        std::filesystem::path path; ///< Empty if it has been removed, or while it is being renamed.
        std::uint32_t rename = 0;
        bool has_replaced = false;
    };

    /// Whether any change concerned the name or a successor.
    bool take_changes();
    bool apply(const name_change& change);
    task<void> drop_removed();

    // These block.
    bool await_renames() const; // NOLINT(modernize-use-nodiscard): false only for a lack of descriptors.
    [[nodiscard]] file_info inspect(const std::filesystem::path& candidate) const;
    file_info watch_and_inspect(const std::filesystem::path& candidate);

    task<owned_handle> open_if_unchanged(std::filesystem::path candidate, file_info expected);

    std::filesystem::path path_;
    std::filesystem::path real_path_; ///< As the watch names it.
    change_watch watch_;
    std::deque<successor> successors_;
    file_info current_;
    file_info current_folder_;
    bool is_vacant_ = false;
    bool may_have_next_ = true;
    bool was_replaced_ = false;
};

} // namespace millrace::detail
