#pragma once

// What TCP, UDP and Unix sockets share.

#include "native.hpp"
#include "net/addresses.hpp"
#include "net/socket_handle.hpp"

#include <millrace/runtime/detail/simulator.hpp>

namespace millrace::detail {

enum class socket_kind : std::uint8_t { stream, datagram };

inline constexpr std::size_t most_datagram_bytes = 65535;

struct datagram_facts {
    std::size_t size = 0;
    socket_address sender;
    bool truncated = false;
};

/// A simulator that has sockets of its own, as the simulator of every `simulation` does.
class simulator_with_network : public simulator {
public:
    virtual owned_handle open_socket(int family, socket_kind kind, std::filesystem::path name) = 0;

protected:
    ~simulator_with_network() = default;
};

/// A socket of the calling thread's simulation, if there is one, and otherwise of the system. Throws io_error.
owned_handle open_socket(int family, socket_kind kind, std::filesystem::path name);

/// A socket that is bound to an IP address. Throws io_error.
owned_handle bind_socket(const endpoint& end, socket_kind kind);

/// Returns the address that a socket is bound to, and makes that address the socket's name in errors. Throws io_error.
endpoint name_for_own_address(io_handle& socket);

/// Ends once the listener has a `kept_client`, which is named as the listener is. The caller holds `one_taker`.
task<void> wait_for_client(socket_handle& listening);

/// The next connection, as the stream that `make` gives for its handle.
template <std::invocable<owned_handle> Make>
task<std::invoke_result_t<Make, owned_handle>> accept_on(io_handle& listener, Make make) {
    socket_handle& listening = socket_handle::of(listener);
    const async_mutex::guard turn = co_await listening.one_taker.lock();
    co_await wait_for_client(listening);
    const bool won = co_await win_races{};
    if (!won) throw cancelled{}; // The client stays (U1).
    co_return make(std::move(listening.kept_client));
}

} // namespace millrace::detail
