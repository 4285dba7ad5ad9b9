#pragma once

#include <millrace/io/detail/file_mark.hpp>
#include <millrace/io/source.hpp>

#include <vector>

namespace millrace::detail {

/// Follows files as they grow and rotate. It reads no records itself: it hands out one stretch of one file at a time,
/// which an ordinary reader takes from the file's mark on, and it is then told how far that reader came.
class MILLRACE_API follower {
public:
    /// `from` is a followed source. `unit_bytes` is the size of a line end in text that needs decoding, or else zero.
    static std::unique_ptr<follower> make(const source& from, std::vector<file_mark> resumed, std::size_t unit_bytes);

    follower() = default;
    follower(const follower&) = delete;
    follower& operator=(const follower&) = delete;
    virtual ~follower() = default;

    [[nodiscard]] virtual const follow_options& options() const noexcept = 0;

    /// Returns the next stretch, or nothing if there is none yet. The call blocks, and throws io_error. A pipe is one
    /// stretch, which has no mark.
    virtual std::optional<source> next_stretch() = 0;

    /// After next_stretch() has returned nothing, has_ended() says whether no stretch will ever come, and wait() waits
    /// until a stretch may be there.
    [[nodiscard]] virtual bool has_ended() const noexcept = 0;
    [[nodiscard]] virtual task<void> wait() const = 0;

    /// Returns the marks of all the files. The most recent stretch holds the index of its own mark.
    [[nodiscard]] virtual std::vector<file_mark> marks() const = 0;

    /// Notices of lines that are gone for good.
    virtual std::vector<std::string> take_losses() noexcept = 0;

    // The following members are about the most recent stretch.

    /// Returns how many of the stretch's stored bytes had been offered before.
    [[nodiscard]] virtual std::uint64_t stretch_start() const noexcept = 0;
    virtual void advance(const text_place& reached) noexcept = 0;
    /// Reports that the stretch ended before a first record could be planned.
    virtual void found_no_record() noexcept = 0;
    /// Whether following can go on after the stretch's reader has failed with this error.
    virtual bool outlasts(const io_error& failure) = 0;
    /// If the stretch was the file's last, skips the text after the mark, which is not a whole record, and returns that
    /// text. The call blocks.
    virtual std::optional<std::string> skip_unfinished_record() = 0;
};

/// The followed source, with `reports_idle` set.
MILLRACE_API source with_idle_reports(const source& followed);

} // namespace millrace::detail
