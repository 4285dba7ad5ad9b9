#pragma once

#include <millrace/io/detail/operation.hpp>
#include <millrace/io/file.hpp>

#include <atomic>
#include <filesystem>
#include <memory>

namespace millrace::detail {

/// A descriptor on POSIX; a HANDLE or SOCKET on Windows.
using native_handle = std::intptr_t;
inline constexpr native_handle no_handle = -1;

/// What a call on a file may have to wait for, apart from the data itself.
enum class storage : std::uint8_t {
    unknown,
    remote, ///< A server or a FUSE daemon answers, and may take its time over open, stat and close too.
    local,
    memory, ///< tmpfs, where not even a read waits.
};

/// An open file, pipe or socket.
struct io_handle : blocking_work {
    io_handle() noexcept : blocking_work{} {}
    io_handle(const io_handle&) = delete;
    io_handle& operator=(const io_handle&) = delete;
    virtual ~io_handle() = default;

    /// Called once the last owner has gone, while `native` is still open.
    virtual void before_close() noexcept {}

    [[nodiscard]] bool is_local() const noexcept { return kept_on >= storage::local; }

    native_handle native = no_handle;
    std::filesystem::path path; ///< Or an address: what errors name.
    std::atomic<std::uint32_t> owners{1};
    int family = 0; ///< Of a socket: AF_INET, AF_INET6 or AF_UNIX.
    storage kept_on = storage::unknown;
    spin_lock attachment_lock;
    bool is_socket = false;
    bool regular = false;
    bool borrowed = false; ///< `native` is someone else's, and is never closed.
    bool direct = false;
    bool size_may_lie = false; ///< Files in /sys report one page whatever they hold, and those in /proc nothing.
    bool overlapped = false;   ///< A Windows file that can join a completion port.

    /// A backend's object for this handle. Once set, that object is responsible for closing `native`.
    std::shared_ptr<void> attachment;
    const void* attached_to = nullptr;
};

inline owned_handle make_handle(std::filesystem::path path) {
    owned_handle handle{new io_handle};
    handle->path = std::move(path);
    return handle;
}

/// Another owner of the same handle, which closes when the last has gone.
inline owned_handle share_handle(io_handle& handle) noexcept {
    handle.owners.fetch_add(1, std::memory_order_relaxed);
    return owned_handle{&handle};
}

/// Throws the io_error "PATH: cannot ACTION: REASON".
[[noreturn]] MILLRACE_API void throw_io_error(std::error_code code, const std::filesystem::path& path,
                                              std::string_view action);

struct file_facts {
    bool regular = false;
    bool directory = false;
    file_info info;
    bool is_deleted = false; ///< It has no name left.
};

/// The first three are those of file_access. The others are for writing alone, with write_next.
enum class open_mode : std::uint8_t {
    read,
    write,
    update,
    append,     ///< Creates the file if it is missing.
    create_new, ///< Fails if the name exists.
    existing,   ///< A device or a named pipe. Opening waits for the pipe's reader.
};

/// Opens a file and says what kind it is. Refuses a directory.
MILLRACE_API task<owned_handle> open_handle(std::filesystem::path path, file_options options, file_facts& facts);
MILLRACE_API task<owned_handle> open_handle(std::filesystem::path path, open_mode mode, file_facts& facts);

/// Returns the current status of an open file, as its server has it.
MILLRACE_API task<file_info> current_status(const io_handle& handle);

/// Reads from where a pipe, terminal or socket stands.
MILLRACE_API task<std::size_t> read_next(io_handle& handle, std::span<std::byte> into);

/// Writes all of `bytes` where a file, pipe, terminal or socket stands. It can be cancelled while the
/// reader stalls, and a reader that has gone is an io_error, never SIGPIPE.
MILLRACE_API task<void> write_next(io_handle& handle, std::span<const std::byte> bytes);

/// Waits until what was written is on the device. For a pipe or a terminal, which has no device, this just succeeds.
inline io_operation sync_handle(io_handle& handle) noexcept { return {io_kind::sync, &handle}; }

/// Makes the names in a folder durable, as a rename needs. Empty means the current folder.
MILLRACE_API task<void> sync_folder(std::filesystem::path folder);

/// Closes a file that was written, and throws what only closing reveals, such as a full quota on NFS.
MILLRACE_API task<void> close_handle(owned_handle handle);

/// Throws io_error if the path holds a NUL character, which would make the system act on a shorter path.
MILLRACE_API void refuse_nul(const std::filesystem::path& path, std::string_view action);

} // namespace millrace::detail
