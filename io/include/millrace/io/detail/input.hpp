#pragma once

#include <millrace/runtime/detail/memory_account.hpp>
#include <millrace/runtime/task.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

/// What a reader must know of an input that is a stretch of a followed file.
struct followed_stretch {
    std::size_t mark = 0;   ///< The number of the file's mark, in the position that the reader resumes from.
    bool is_open = false;   ///< More may follow, so a record that the stretch leaves unfinished is not delivered.
    bool ends_line = false; ///< Its last character is known to be a line end.
    std::optional<std::uint64_t> sample_bytes; ///< If it is set, no more than this is needed for planning.
};

/// An opened source: bytes, at any offset or only in sequence.
class MILLRACE_API input {
public:
    input() = default;
    input(const input&) = delete;
    input& operator=(const input&) = delete;
    virtual ~input() = default;

    /// With a `size`, reads may overlap and lie anywhere below it, and each fills `into` or throws. Without a `size`,
    /// reads come one at a time, `offset` is the count read so far, and zero means the end.
    virtual task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) = 0;

    /// Says that nothing from `end` on will be wanted, so that it is not fetched ahead.
    virtual void stop_at(std::uint64_t /*end*/) noexcept {}

    /// Cancels what runs ahead. Once this returns, no read touches memory that was only borrowed.
    /// Any thread may call it.
    virtual void abandon() noexcept {}

    /// Call this after the last read. It cancels the read-ahead work, and waits for that work even if the awaiter is
    /// cancelled. An input may be destroyed without this, but a user's read_at may then still be running.
    virtual task<void> close();

    /// Returns how far into the stored bytes a reader is once it has been given `delivered` bytes.
    [[nodiscard]] virtual std::uint64_t stored_position(std::uint64_t delivered) const noexcept { return delivered; }

    std::string name;       ///< Printable, for messages.
    std::string path;       ///< As the user gave it, in valid UTF-8.
    std::string found_path; ///< The part of the path that a listing found, if this is what open_source() gave.
    std::optional<std::uint64_t> size;        ///< Set if reads may be at any offset.
    std::optional<std::uint64_t> stored_size; ///< Before inflating, where it is known.
    bool repeatable = false;                  ///< Whether opening the source again gives the same bytes.
    bool live = false;                        ///< Whether a read may wait for as long as a writer pleases.
    bool compressed = false;
    std::size_t archive_members = 1; ///< How many inputs come out of the same stored file.
    std::uint64_t device = 0;
    std::uint64_t inode = 0; ///< Zero for an input that is not a file.
    bool is_listed = false;  ///< It is one of the files that a source stands for.
    std::optional<followed_stretch> stretch;

protected:
    /// Sets `name` and `path`.
    void call(std::string_view label);
    /// For an input that wraps `other`, copies all the members above except `size`.
    void describe_as(const input& other);
};

struct inflate_limits {
    std::uint64_t window_bytes;
    std::uint64_t inflated_bytes; ///< Zero makes the limit follow the stored bytes that have been read.
    /// What one input may hold of ranges that it has fetched, or members that it has inflated, ahead of its reader.
    std::size_t ahead_bytes = std::size_t{64} << 20U;
    /// Padding after a gzip member is a fault, as it is when more members are to follow.
    bool refuses_padding = false;
    /// The account that is charged for the read-ahead memory and for a codec's window, or null. It must outlive the
    /// opening.
    memory_account* account = nullptr;
};

/// What a source keeps of a file from one opening to the next.
enum class pin : std::uint8_t {
    none,
    version,    ///< A file that has been replaced or overwritten meanwhile is an io_error.
    descriptor, ///< The file also stays open, so replacing it does no harm.
};

/// What the copies of one source share.
class MILLRACE_API source_state {
public:
    source_state() = default;
    source_state(const source_state&) = delete;
    source_state& operator=(const source_state&) = delete;
    virtual ~source_state() = default;

    /// The bytes as they are stored.
    virtual task<std::unique_ptr<input>> open(inflate_limits limits) = 0;

    std::string name; ///< A path, a URL or a word in brackets.
    /// For a file that a listing found, the position in `name` of the part that lies below the folder which the user
    /// named.
    std::size_t found_from = std::string::npos;
    bool calls_user_code = false; ///< Reading the source runs a user's reader, which may refer to the user's locals.
};

/// A source that can be read once, in sequence.
class MILLRACE_API stream_state : public source_state, public std::enable_shared_from_this<stream_state> {
public:
    stream_state() { name = "(stream)"; }

    virtual task<std::size_t> read_some(std::span<std::byte> into) = 0;
    task<std::unique_ptr<input>> open(inflate_limits limits) final;

private:
    std::atomic<bool> opened_{false};
};

/// The stream behind source::descriptor.
MILLRACE_API std::shared_ptr<stream_state> descriptor_stream(int number);

/// A source whose bytes are far away, and can be asked for in any order.
class MILLRACE_API ranged_state : public source_state, public std::enable_shared_from_this<ranged_state> {
public:
    explicit ranged_state(std::uint64_t bytes) : size{bytes} { name = "(ranged)"; }

    virtual task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) = 0;
    task<std::unique_ptr<input>> open(inflate_limits limits) final;

    std::uint64_t size;
    /// Unless they are set, these follow from the size and the budget.
    std::optional<std::size_t> range_bytes;
    std::optional<std::size_t> ranges_at_once;
};

} // namespace millrace::detail
