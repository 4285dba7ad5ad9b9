#pragma once

#include "net/sockets.hpp"

namespace millrace::detail {

inline native_descriptor socket_of(const io_handle& handle) noexcept {
    return static_cast<native_descriptor>(handle.native);
}

/// Throws io_error.
owned_handle open_system_socket(int family, socket_kind kind, std::filesystem::path name);

void set_blocking(const io_handle& socket, bool blocks) noexcept;

#ifndef _WIN32
/// Finishes an accept, unless no client is waiting. The listener must not block. A backend that gets false waits until
/// the listener is readable, and then finishes the operation as not_ready.
bool accept_at_once(io_operation& accept) noexcept;
#endif

enum class socket_role : std::uint8_t { stream, listener };

/// Checks a socket that the program has made itself, and takes it over. `wanted` names the families for a message.
owned_handle adopt_socket(native_descriptor socket, socket_role role, std::initializer_list<int> families,
                          std::string_view wanted);

} // namespace millrace::detail
