#pragma once

#include "flow/write/segment_state.hpp"

#include <millrace/io/detail/file_lock.hpp>
#include <millrace/io/file.hpp>

namespace millrace::detail {

/// Manages the files of a segment writer, and deals in bytes, not rows. Calls must come one at a time, and after a call
/// has failed only close() may follow.
///
/// K1: the state file counts only bytes that are on the device, and replacing it in one step is the commit.
/// K2: a segment gets its visible name only after a commit has called it finished.
class segment_folder {
public:
    segment_folder(std::filesystem::path folder, bool sync) : folder_{std::move(folder)}, sync_{sync} {}

    /// Takes the lock, and brings the folder back to its last commit. An empty `rejects` selects the default hidden
    /// file.
    task<void> open(std::filesystem::path rejects);
    /// Brings the folder back to its last commit, and releases the lock.
    task<void> close();

    [[nodiscard]] const position& reached() const noexcept { return state_.reached; }
    /// Returns the size of the open segment, or nothing if no segment is open.
    [[nodiscard]] std::optional<std::uint64_t> open_bytes() const noexcept {
        return segment_ ? std::optional{state_.segments.back().bytes} : std::nullopt;
    }

    task<void> start_segment(std::string_view extension);
    task<void> add(std::string_view bytes);
    /// The open segment becomes visible with the next commit.
    task<void> finish_segment();
    task<void> add_rejects(std::string_view lines);
    task<void> commit(position reached);

private:
    [[nodiscard]] std::filesystem::path hidden_path(const hidden_segment& segment) const;
    [[nodiscard]] std::filesystem::path rejects_path() const;
    [[noreturn]] void refuse(std::string_view why) const;

    void take_lock();
    task<void> recover();
    task<void> load_state();
    void check_files(std::span<const std::filesystem::path> entries) const;
    void drop_uncommitted(std::span<const std::filesystem::path> entries) const;
    task<void> open_rejects();
    task<void> sync_names(std::filesystem::path folder) const;

    std::filesystem::path folder_;
    bool sync_;
    std::optional<file_lock> lock_;
    segment_state state_; ///< The state that the next commit will store.
    std::optional<file> segment_;
    std::optional<file> rejects_;
    bool has_unsynced_rows_ = false;
    bool has_unsynced_rejects_ = false;
};

} // namespace millrace::detail
