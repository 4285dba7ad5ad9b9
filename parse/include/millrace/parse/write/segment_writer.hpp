#pragma once

#include <millrace/io/io_error.hpp>
#include <millrace/parse/table/batch.hpp>
#include <millrace/parse/write/options.hpp>
#include <millrace/runtime/task.hpp>

#include <chrono>
#include <filesystem>

namespace millrace {

/// The options of writing, and when a segment is rolled. The format is JSON Lines unless it is set.
struct segment_options : write_options {
    // This constructor is user-provided, because g++ 12 miscompiles an aggregate in a co_await.
    segment_options() {} // NOLINT(modernize-use-equals-default)
    segment_options(write_options writing) : write_options{std::move(writing)} {}

    /// A segment is rolled once it has about this many bytes, as they are stored.
    std::uint64_t segment_bytes = std::uint64_t{128} << 20U;
    /// A segment is also rolled this long after its first row, even if nothing more is written.
    std::chrono::nanoseconds segment_age = std::chrono::minutes{1};
    /// Where the rejects of the batches are added, as JSON Lines. By default `.rejects.jsonl` in the folder.
    std::filesystem::path rejects;
};

/// Writes batches into a folder as a series of files, and makes the rows durable together with the position of the read
/// that gave them. A segment has a hidden name until it is rolled, so a visible segment is whole and never changes. One
/// writer holds the folder. docs/logs.md gives the guarantee. For each of its operations:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: only one operation may run at a time. The writer may be dropped at any point, which is like a crash.
/// Cancel:   like a failure, leaves the last commit intact. After either, the writer takes only close().
/// Throws:   io_error; usage_error for bad options or a writer that has failed or been closed; cancelled.
class MILLRACE_API segment_writer {
public:
    /// Creates the folder if it is missing. Drops whatever was not committed, and rolls what was committed. If another
    /// writer holds the folder, or its state is damaged, it throws io_error and changes nothing.
    static task<segment_writer> open(std::filesystem::path folder, segment_options options = {});

    /// Returns the position of the last commit, or the start if there has been no commit.
    [[nodiscard]] millrace::position position() const;

    /// Adds the rows and the rejects. A batch with another schema starts a new segment.
    task<void> write(batch rows);

    /// Makes all that was written durable together with `reached`. The cost depends on how much was added, never on the
    /// segment's size.
    task<void> commit(millrace::position reached);

    /// Drops whatever was not committed, rolls the last segment, and lets go of the folder.
    task<void> close();

private:
    class state;
    explicit segment_writer(std::shared_ptr<state> opened) noexcept : state_{std::move(opened)} {}
    [[nodiscard]] const std::shared_ptr<state>& live() const;

    std::shared_ptr<state> state_;
};

} // namespace millrace
