#pragma once

// The system calls that differ between POSIX and Windows.

#include "handle.hpp"

namespace millrace::detail::native {

MILLRACE_API std::error_code last_error() noexcept;

MILLRACE_API std::error_code close(io_handle& handle) noexcept;

/// Gives `into` a handle of its own for a C library descriptor.
MILLRACE_API void duplicate(int descriptor, io_handle& into);

/// Waits for the server of a file that is not local.
MILLRACE_API file_facts inspect(const io_handle& handle);

/// Opens the handle's path for reading. It blocks, and throws io_error.
MILLRACE_API void open_blocking(io_handle& file);

/// Reads until `into` is full or the file ends, and gives the count. It blocks, and throws io_error.
MILLRACE_API std::size_t read_blocking(const io_handle& file, std::uint64_t offset, std::span<std::byte> into);

/// These two may block.
MILLRACE_API file_info status(const std::filesystem::path& path);
MILLRACE_API void sync_folder(const std::filesystem::path& folder);

/// Tunes a regular file that has just been opened. It waits as inspect() does.
MILLRACE_API void prepare_regular_file(io_handle& handle, std::uint64_t size) noexcept;

/// Tells the system to read further ahead.
MILLRACE_API void expect_sequential_reads(const io_handle& handle) noexcept;

/// Finishes a send or a receive that need not wait. False for any other operation.
bool transfer_at_once(io_operation& operation) noexcept;

/// Does a file operation on the calling thread, which it may block, and finishes it.
void perform(io_operation& operation) noexcept;

#ifndef _WIN32
int open_flags(const io_operation& open) noexcept;
#endif

} // namespace millrace::detail::native
