#pragma once

// The system's socket calls, as TCP and Unix sockets share them.

#include "native.hpp"

#include <millrace/io/descriptor.hpp>

#include <initializer_list>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
// It needs the two above.
#include <afunix.h>
#else
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

namespace millrace::detail {

inline native_descriptor socket_of(const io_handle& handle) noexcept {
    return static_cast<native_descriptor>(handle.native);
}

/// Room for an address of any family.
struct socket_address {
    [[nodiscard]] sockaddr* get() noexcept { return reinterpret_cast<sockaddr*>(&bytes); }
    [[nodiscard]] const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(&bytes); }

    sockaddr_storage bytes{};
    socklen_t size = sizeof bytes;
};

owned_handle open_socket(int family, std::filesystem::path name);

void turn_on(const io_handle& socket, int level, int option) noexcept;
void set_blocking(const io_handle& socket, bool blocks) noexcept;

enum class socket_role : std::uint8_t { stream, listener };

/// Checks a socket that the program has made itself, and takes it over. `wanted` names the families for a message.
owned_handle adopt_socket(native_descriptor socket, socket_role role, std::initializer_list<int> families,
                          std::string_view wanted);

/// The next connection, named as the listener is.
task<owned_handle> accept_on(io_handle& listening);

} // namespace millrace::detail
