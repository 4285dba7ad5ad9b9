#pragma once

#include <span>

namespace millrace::detail {

/// Gives the system back the whole pages within `unused`, which stays allocated and loses its content. The heap keeps
/// much of what is freed, so freeing alone would not lower the process's memory.
void discard_pages(std::span<char> unused) noexcept;

} // namespace millrace::detail
