#pragma once

#include <millrace/io/detail/input.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/runtime/moved.hpp>

#include <filesystem>
#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

namespace millrace {

/// Gives bytes in sequence: one read_some at a time, and zero at a clean end.
template <class Reader>
concept byte_reader = requires(Reader& reader, std::span<std::byte> into) {
    { reader.read_some(into) } -> awaitable;
};

/// Gives the bytes at an offset, and their number. Many calls of read_at run at once, on any workers.
template <class Reader>
concept range_reader = requires(Reader& reader, std::uint64_t offset, std::span<std::byte> into) {
    { reader.read_at(offset, into) } -> awaitable;
};

/// A string, vector, span or view of bytes.
template <class Bytes>
concept contiguous_bytes = std::ranges::contiguous_range<Bytes> && sizeof(std::ranges::range_value_t<Bytes>) == 1 &&
                           !std::is_array_v<std::remove_reference_t<Bytes>>;

struct follow_options {
    // This constructor is user-provided, because g++ 12 miscompiles an aggregate in a co_await.
    follow_options() noexcept {} // NOLINT(modernize-use-equals-default)

    /// The reader ends at the present end of the files. A last line that has no line end yet is left for a later read.
    bool once = false;
    /// Each time a typed reader has caught up, it delivers a batch that has a position but no rows or columns.
    bool reports_idle = false;
    /// Files that are not to be followed, such as the program's own output. A folder stands for the segments in it.
    std::vector<std::filesystem::path> left_out;
};

/// Where a reader gets its bytes. Compression is recognised by its first bytes and inflated, and a
/// folder or a zip archive stands for its files.
/// Nothing is opened until a reader starts. Copies are cheap and refer to the same thing.
class MILLRACE_API source {
public:
    source(std::filesystem::path path);
    template <std::convertible_to<std::filesystem::path> Path>
        requires(!std::same_as<Path, std::filesystem::path>)
    source(const Path& path) : source{std::filesystem::path{path}} {}

    /// Many files as one, in the order given.
    static source files(std::vector<std::filesystem::path> paths);

    /// Sources of any kind as one, in the order given.
    static source joined(std::vector<source> parts);

    /// The files that match, in natural order: `*`, `?` and `[a-z]` within a name, and `**` for any
    /// depth of folders. No match is an io_error, once a reader starts.
    static source glob(const std::filesystem::path& pattern);

    /// Follows a file, a folder or a pattern. Each file is read from its start or from the reader's `resume`, and then
    /// as it grows, through truncation and rotation. New files join, and deleted files are dropped. The reader ends
    /// only when it is closed or dropped. docs/logs.md has the details.
    static source follow(const std::filesystem::path& path, follow_options options = {});
    static source follow_all(std::vector<std::filesystem::path> paths, follow_options options = {});

    /// Keeps `bytes`, and reads from them.
    static source memory(std::string bytes) { return owning(std::move(bytes)); }
    template <contiguous_bytes Bytes>
        requires(!std::ranges::borrowed_range<Bytes>)
    static source memory(Bytes bytes) {
        return owning(std::move(bytes));
    }

    /// Reads from memory that must stay unchanged until the reader has ended or been dropped.
    static source borrow(std::string_view bytes) { return in_memory(std::as_bytes(std::span{bytes}), nullptr); }
    template <contiguous_bytes Bytes>
        requires std::ranges::borrowed_range<Bytes>
    static source borrow(Bytes&& bytes) {
        return in_memory(std::as_bytes(std::span{bytes}), nullptr);
    }

    /// Reads a pipe, a terminal or anything else, from its current position; 0 is standard input. The source uses a
    /// duplicate of the descriptor, and the caller still closes its own.
    static source descriptor(int number);

    /// Keeps `reader`, and reads from it once. If a read of this source is dropped half-way, a cancelled read_some may
    /// still be running: `co_await close()` on the generator waits for that call.
    template <class Reader>
        requires byte_reader<detail::argument_t<Reader>>
    static source stream(Reader&& reader) {
        using stored = detail::argument_t<Reader>;
        struct state final : detail::stream_state {
            explicit state(stored from) : kept{std::move(from)} { calls_user_code = true; }
            task<std::size_t> read_some(std::span<std::byte> into) override { co_return co_await kept.read_some(into); }
            stored kept;
        };
        return source{std::shared_ptr<detail::source_state>{
            std::make_shared<state>(detail::accept(std::forward<Reader>(reader)))}};
    }

    /// Keeps `reader`, and asks it for large ranges of its `size` bytes, many at once. A call that gives
    /// fewer bytes than it was asked for is an io_error. As with a stream, `co_await close()` waits for
    /// the calls of a reader that is dropped half-way.
    template <class Reader>
        requires range_reader<detail::argument_t<Reader>>
    static source ranged(Reader&& reader, std::uint64_t size) {
        using stored = detail::argument_t<Reader>;
        struct state final : detail::ranged_state {
            state(stored from, std::uint64_t bytes) : ranged_state{bytes}, kept{std::move(from)} {
                calls_user_code = true;
            }
            task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) override {
                co_return co_await kept.read_at(offset, into);
            }
            stored kept;
        };
        return source{std::shared_ptr<detail::source_state>{
            std::make_shared<state>(detail::accept(std::forward<Reader>(reader)), size)}};
    }

    /// The name that messages and path_column use for this source. For a file, the name is its path in UTF-8.
    [[nodiscard]] const std::string& name() const noexcept { return state_->name; }

private:
    friend struct source_access;
    explicit source(std::shared_ptr<detail::source_state> state) noexcept : state_{std::move(state)} {}

    template <contiguous_bytes Bytes>
    static source owning(Bytes bytes) {
        const auto owner = std::make_shared<const Bytes>(std::move(bytes));
        return in_memory(std::as_bytes(std::span{*owner}), owner);
    }
    static source in_memory(std::span<const std::byte> bytes, std::shared_ptr<const void> owner);

    std::shared_ptr<detail::source_state> state_;
};

/// The single inputs that a source stands for now, in the order in which they would be read: the files of a folder or a
/// pattern, and the members of an archive whose name ends in .zip.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the task owns its copy of the source.
/// Cancel:   ends the listing.
/// Throws:   io_error if a folder cannot be listed or nothing matches; cancelled.
MILLRACE_API task<std::vector<source>> list_files(source from);

namespace detail {

/// One input, or else the files that a source stands for.
struct opened_source {
    opened_source() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    std::unique_ptr<input> bytes;
    /// The members are in order and not yet opened, and there is at least one. None of them stands for other sources.
    std::vector<source> members;
};

/// Opens a source with an inflater in front of it if it is compressed, or lists its files.
MILLRACE_API task<opened_source> open_source(source from, inflate_limits limits);

/// Opens a member, or a source for a reader that takes only one input. Throws usage_error if the source stands for
/// several files.
MILLRACE_API task<std::unique_ptr<input>> open_input(source from, inflate_limits limits);

/// Gives a new stream, ranged or memory source the name that messages and path_column show.
MILLRACE_API source named_source(source fresh, std::string name);

/// A member's path, or the name that a source was given.
MILLRACE_API const std::string& source_name(const source& from);

/// The part of a member's path that lies under the folder, the archive or the start of the pattern that was named.
/// Empty for a source that was itself named.
MILLRACE_API std::string_view found_path(const source& from);

/// Sets the size and the number of concurrent requests of a new ranged source. Zero lets the object's size and the
/// budget decide either number.
MILLRACE_API source paced_source(source fresh, std::size_t range_bytes, std::size_t ranges_at_once);

/// A source for the passes of one read, which all get the version of a file that the first pass got.
MILLRACE_API source pinned_source(source from, pin how);

/// Whether reading the source runs a user's stream or range reader.
MILLRACE_API bool calls_user_code(const source& from);

MILLRACE_API bool is_followed(const source& from);

/// Whether opening the source is mostly waiting, so that it pays to open many more at once than there are workers.
MILLRACE_API bool is_distant(const source& from);

} // namespace detail
} // namespace millrace
