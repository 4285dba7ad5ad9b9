#pragma once

// Socket addresses, and the system's headers for sockets.

#include <millrace/io/endpoint.hpp>
#include <millrace/runtime/task.hpp>

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
// The next header needs the two above.
#include <afunix.h>
#else
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

namespace millrace::detail {

/// Room for an address of any family.
struct socket_address {
    socket_address() noexcept = default;
    socket_address(const void* address, std::size_t length) noexcept;

    [[nodiscard]] sockaddr* get() noexcept { return reinterpret_cast<sockaddr*>(&bytes); }
    [[nodiscard]] const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(&bytes); }
    [[nodiscard]] int family() const noexcept { return bytes.ss_family; }

    /// Of an IPv4 or IPv6 address.
    [[nodiscard]] std::uint16_t port() const noexcept;
    void set_port(std::uint16_t number) noexcept;

    sockaddr_storage bytes{};
    socklen_t size = sizeof bytes;
};

endpoint endpoint_of(const socket_address& address);

/// What errors call a socket that has this address or this peer.
std::filesystem::path name_of(const endpoint& end);

/// Throws io_error, which says that it cannot do `action`, unless `end` has an IP address.
socket_address numeric_address(const endpoint& end, std::string_view action);

/// Returns at least one address. A name is looked up on the blocking pool. In a simulation every name means this
/// machine.
task<std::vector<socket_address>> resolve(endpoint end);

} // namespace millrace::detail
