#include "net/system_socket.hpp"

#include <millrace/io/tcp.hpp>

namespace millrace {
namespace {

using namespace detail;

std::optional<endpoint> peer_of(io_handle& socket) {
    socket_address address;
    if (!socket_handle::of(socket).peer_address(address)) return std::nullopt;
    return endpoint_of(address);
}

owned_handle named_for_peer(owned_handle socket) {
    if (const std::optional<endpoint> peer = peer_of(*socket)) socket->path = name_of(*peer);
    return socket;
}

/// Makes a peer that has vanished an error after two minutes of silence. An accepted socket inherits this.
void keep_alive(io_handle& handle) noexcept {
    socket_handle& socket = socket_handle::of(handle);
    socket.set_option(SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
    socket.set_option(IPPROTO_TCP, TCP_KEEPIDLE, 60);
    socket.set_option(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    socket.set_option(IPPROTO_TCP, TCP_KEEPCNT, 6);
#endif
}

owned_handle listen_at(const endpoint& end) {
    owned_handle socket = bind_socket(end, socket_kind::stream);
    if (const std::error_code failure = socket_handle::of(*socket).listen())
        throw_io_error(failure, socket->path, "listen");
    return socket;
}

} // namespace

tcp_stream::tcp_stream(owned_handle connected) noexcept : stream_socket{std::move(connected)} {
    socket_handle::of(*handle_).set_option(IPPROTO_TCP, TCP_NODELAY, 1);
}

task<tcp_stream> tcp_stream::connect(std::string host, std::uint16_t port) {
    const endpoint end{std::move(host), port};
    const std::vector<socket_address> addresses = co_await resolve(end);
    for (const socket_address* at = addresses.data();; ++at) {
        try {
            auto socket = open_socket(at->family(), socket_kind::stream, name_of(end));
            keep_alive(*socket);
            co_await io_operation{io_kind::connect, socket.get(), at->get(), static_cast<std::size_t>(at->size)};
            co_return tcp_stream{std::move(socket)};
        } catch (const io_error&) {
            if (at == &addresses.back()) throw;
        }
    }
}

tcp_stream tcp_stream::adopt(native_descriptor socket) {
    owned_handle adopted = adopt_socket(socket, socket_role::stream, {AF_INET, AF_INET6}, "TCP");
    keep_alive(*adopted);
    return tcp_stream{named_for_peer(std::move(adopted))};
}

endpoint tcp_stream::peer() const {
    if (std::optional<endpoint> found = peer_of(handle())) return std::move(*found);
    throw_io_error(std::make_error_code(std::errc::not_connected), handle_->path, "find the peer");
}

tcp_listener::tcp_listener(const std::string& address, std::uint16_t port) : tcp_listener{listen_at({address, port})} {}

tcp_listener::tcp_listener(owned_handle listening)
    : socket_base{std::move(listening)}, port_{name_for_own_address(*handle_).port} {
    keep_alive(*handle_);
}

tcp_listener tcp_listener::adopt(native_descriptor socket) {
    return tcp_listener{adopt_socket(socket, socket_role::listener, {AF_INET, AF_INET6}, "TCP")};
}

task<tcp_stream> tcp_listener::accept() const {
    return accept_on(handle(), [](owned_handle socket) { return tcp_stream{named_for_peer(std::move(socket))}; });
}

} // namespace millrace
