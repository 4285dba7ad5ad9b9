#pragma once

// These are the system calls of file sinks that differ between POSIX and Windows. Each may block.

#include "sink/outputs.hpp"

#include <millrace/io/detail/file_lock.hpp>

namespace millrace::detail::native {

/// Throws io_error unless the process may write to the existing file. A rename would not check that.
void check_writable(const destination& to);

/// Creates `temporary`, which at no time is open to more users than the file that it will replace.
std::error_code create_beside(const std::filesystem::path& temporary, const destination& to, io_handle& into) noexcept;

std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to) noexcept;

/// Works like replace(), but returns `file_exists` if the name is taken, even at the last moment.
std::error_code take_free_name(const std::filesystem::path& from, const std::filesystem::path& to) noexcept;

/// Returns whether the process could remove a second name for the existing file. In a sticky folder it may not.
bool may_remove_links_to(const destination& to) noexcept;

/// Adds `bytes` to the locked file with one write, and takes them back if anything fails.
void append_at_once(const destination& to, const file_lock& lock, std::string_view bytes, bool sync);

} // namespace millrace::detail::native
