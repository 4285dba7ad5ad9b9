#pragma once

#include <millrace/io/detail/operation.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/runtime/task.hpp>

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace millrace {

/// Awaiting it gives a byte count as std::size_t.
using read_operation = detail::io_operation;

enum class file_access : std::uint8_t {
    read,
    write,  ///< Creates the file, or empties it. It can be read as well.
    update, ///< Reads and writes; creates the file if it is missing, and keeps its content.
};

struct file_options {
    file_access access = file_access::read;
    /// Bypasses the page cache. Offsets, sizes and addresses must then be multiples of the block size.
    bool direct = false;
};

/// What the system knows of a name, with links followed.
struct file_info {
    std::filesystem::file_type type = std::filesystem::file_type::not_found;
    std::uint64_t size = 0;
    std::chrono::system_clock::time_point modified{};
    /// Together these tell a file from another that has taken its name.
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    /// When its content, name or permissions last changed. Unlike `modified`, no program can set this.
    std::chrono::system_clock::time_point changed{};

    [[nodiscard]] bool exists() const noexcept { return type != std::filesystem::file_type::not_found; }
    /// Leaves out `changed`, so a file that has only been renamed is equal.
    bool operator==(const file_info& other) const noexcept {
        return type == other.type && size == other.size && modified == other.modified && device == other.device &&
               inode == other.inode;
    }
    /// Whether nothing at all has been done to the file since it was `before`.
    [[nodiscard]] bool is_untouched_since(const file_info& before) const noexcept {
        return *this == before && changed == before.changed;
    }
};

/// An open file. Any number of operations may run on it at once. For each of them:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the file and the bytes must outlive the await.
/// Cancel:   waits until the system has let go of the bytes; an operation that won the race succeeds.
/// Throws:   io_error, cancelled.
class MILLRACE_API file {
public:
    static task<file> open(std::filesystem::path path, file_options options = {});

    /// A name that does not exist is not an error here.
    static task<file_info> status(std::filesystem::path path);

    /// The entries of a folder, each as `folder / name`, sorted.
    static task<std::vector<std::filesystem::path>> list(std::filesystem::path folder);

    /// Replaces `to` in one step, if it exists.
    static task<void> rename(std::filesystem::path from, std::filesystem::path to);

    /// Removes a file or an empty folder. Returns false if it did not exist.
    static task<bool> remove(std::filesystem::path path);

    /// Reads up to `into.size()` bytes at `offset`. Zero means the end of the file.
    [[nodiscard]] read_operation read_at(std::uint64_t offset, std::span<std::byte> into) const noexcept {
        return {detail::io_kind::read_at, handle_.get(), into.data(), into.size(), offset};
    }

    /// Writes all of `bytes` at `offset`, and gives their number.
    task<std::size_t> write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;

    /// The size that the system reports. Files in /proc report zero: use read_file for those.
    task<std::uint64_t> size() const;

    /// Waits until what was written is on the device.
    task<void> sync() const;

private:
    explicit file(detail::owned_handle handle) noexcept : handle_{std::move(handle)} {}

    detail::owned_handle handle_;
};

/// The bytes of a file or named pipe, up to its real end. Nothing is inflated or decoded.
MILLRACE_API task<std::string> read_file(std::filesystem::path path);

} // namespace millrace
