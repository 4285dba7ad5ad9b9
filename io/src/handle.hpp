#pragma once

#include <millrace/io/detail/operation.hpp>
#include <millrace/io/file.hpp>

#include <filesystem>
#include <memory>
#include <mutex>

namespace millrace::detail {

/// A descriptor on POSIX; a HANDLE or SOCKET on Windows.
using native_handle = std::intptr_t;
inline constexpr native_handle no_handle = -1;

/// An open file, pipe or socket.
struct io_handle {
    native_handle native = no_handle;
    std::filesystem::path path; ///< Or an address: what errors name.
    bool is_socket = false;
    bool is_ipv6 = false;
    bool direct = false;
    bool in_memory = false;  ///< On tmpfs, where a read never waits for a device.
    bool overlapped = false; ///< A Windows file that can join a completion port.

    /// A backend's object for this handle. Once it is set, it is the one to close `native`.
    std::shared_ptr<void> attachment;
    const void* attached_to = nullptr;
    std::mutex attachment_mutex;
};

inline owned_handle make_handle(std::filesystem::path path) {
    owned_handle handle{new io_handle};
    handle->path = std::move(path);
    return handle;
}

/// Throws the io_error "PATH: cannot ACTION: REASON".
[[noreturn]] void throw_io_error(std::error_code code, const std::filesystem::path& path, std::string_view action);

struct file_facts {
    bool regular = false;
    bool directory = false;
    std::uint64_t size = 0;
};

/// Opens a file and says what kind it is. Refuses a directory.
task<owned_handle> open_handle(std::filesystem::path path, file_options options, file_facts& facts);

/// Reads from where a pipe, terminal or socket stands.
task<std::size_t> read_next(io_handle& handle, std::span<std::byte> into);

} // namespace millrace::detail
