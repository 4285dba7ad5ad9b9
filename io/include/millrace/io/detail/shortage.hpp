#pragma once

#include <system_error>

namespace millrace::detail {

/// Whether the system lacks descriptors or memory, so that a later try may succeed.
inline bool is_shortage(std::error_code code) noexcept {
    using enum std::errc;
#ifdef _WIN32
    constexpr int too_many_sockets = 10024;  // WSAEMFILE
    constexpr int no_socket_buffers = 10055; // WSAENOBUFS
    if (code.value() == too_many_sockets || code.value() == no_socket_buffers) return true;
#endif
    return code == too_many_files_open || code == too_many_files_open_in_system || code == no_buffer_space ||
           code == not_enough_memory;
}

} // namespace millrace::detail
