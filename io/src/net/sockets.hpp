#pragma once

// The system's socket calls, as TCP and Unix sockets share them.

#include "native.hpp"
#include "net/socket_handle.hpp"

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

void set_option(const io_handle& socket, int level, int option, int value = 1) noexcept;
void set_blocking(const io_handle& socket, bool blocks) noexcept;

/// How many bytes have arrived that a read would give at once.
std::size_t unread_bytes(const io_handle& socket) noexcept;

/// How far a TCP connection is with what was written to it. Where the system does not say, all counts as delivered.
struct delivery_state {
    std::size_t unacknowledged_bytes = 0;
    bool has_ended = false;
};
delivery_state delivery_of(const io_handle& socket) noexcept;

enum class socket_role : std::uint8_t { stream, listener };

/// Checks a socket that the program has made itself, and takes it over. `wanted` names the families for a message.
owned_handle adopt_socket(native_descriptor socket, socket_role role, std::initializer_list<int> families,
                          std::string_view wanted);

/// Ends once the listener has a `kept_client`, which is named as the listener is. The caller holds `one_accept`.
task<void> wait_for_client(socket_handle& listening);

/// The next connection, as the stream that `make` gives for its handle.
template <std::invocable<owned_handle> Make>
task<std::invoke_result_t<Make, owned_handle>> accept_on(io_handle& listener, Make make) {
    socket_handle& listening = socket_handle::of(listener);
    const async_mutex::guard turn = co_await listening.one_accept.lock();
    co_await wait_for_client(listening);
    const bool won = co_await win_races{};
    if (!won) throw cancelled{}; // The client stays (H1).
    co_return make(std::move(listening.kept_client));
}

} // namespace millrace::detail
