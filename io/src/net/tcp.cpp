#include "net/sockets.hpp"

#include <millrace/io/tcp.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <array>
#include <optional>

namespace millrace {
namespace {

using namespace detail;
using address_list = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

std::filesystem::path name_of(const endpoint& end) {
    const std::string name = end.to_string();
    return std::u8string{name.begin(), name.end()};
}

/// With AI_NUMERICHOST it never waits, and gives null for a name.
address_list resolve(const endpoint& end, int flags) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    wanted.ai_flags = flags | AI_NUMERICSERV;
    addrinfo* found = nullptr;
    const int fault = end.address.find('\0') != std::string::npos
                          ? EAI_NONAME
                          : getaddrinfo(end.address.c_str(), std::to_string(end.port).c_str(), &wanted, &found);
    if (fault != 0 && flags != AI_NUMERICHOST) {
        throw io_error{std::make_error_code(std::errc::host_unreachable), name_of(end),
                       std::string{"cannot resolve: "} + gai_strerror(fault)};
    }
    return {found, freeaddrinfo};
}

endpoint endpoint_of(const socket_address& address) {
    std::array<char, NI_MAXHOST> host{};
    ::getnameinfo(address.get(), address.size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    // The port is at the same place for IPv4.
    return {host.data(), ntohs(reinterpret_cast<const sockaddr_in6*>(address.get())->sin6_port)};
}

std::optional<endpoint> peer_of(const io_handle& socket) {
    socket_address address;
    if (::getpeername(socket_of(socket), address.get(), &address.size) == 0) return endpoint_of(address);
#ifdef __linux__
    // This still answers after a reset, if it is given exactly the room that it needs.
    address.size = socket.family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
    if (::getsockopt(socket_of(socket), SOL_SOCKET, SO_PEERNAME, address.get(), &address.size) == 0)
        return endpoint_of(address);
#endif
    return std::nullopt;
}

owned_handle named_for_peer(owned_handle socket) {
    if (const std::optional<endpoint> peer = peer_of(*socket)) socket->path = name_of(*peer);
    return socket;
}

/// Makes a peer that has vanished an error after two minutes of silence. An accepted socket inherits this.
void keep_alive(const io_handle& socket) noexcept {
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE);
#ifdef TCP_KEEPIDLE
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
#endif
}

owned_handle listen_at(const endpoint& end) {
    const address_list local = resolve(end, AI_NUMERICHOST);
    if (!local) {
        throw io_error{std::make_error_code(std::errc::invalid_argument), name_of(end),
                       "cannot listen: give an IP address, such as 127.0.0.1 or ::1"};
    }
    auto socket = open_socket(local->ai_family, name_of(end));
#ifndef _WIN32 // There it would let another program take the port.
    set_option(*socket, SOL_SOCKET, SO_REUSEADDR);
#endif
    if (::bind(socket_of(*socket), local->ai_addr, static_cast<socklen_t>(local->ai_addrlen)) != 0 ||
        ::listen(socket_of(*socket), SOMAXCONN) != 0) {
        throw_io_error(native::last_error(), socket->path, "listen");
    }
    return socket;
}

} // namespace

std::string endpoint::to_string() const {
    return (address.find(':') != std::string::npos ? '[' + address + ']' : address) + ':' + std::to_string(port);
}

tcp_stream::tcp_stream(owned_handle connected) noexcept : stream_socket{std::move(connected)} {
    set_option(*handle_, IPPROTO_TCP, TCP_NODELAY);
}

task<tcp_stream> tcp_stream::connect(std::string host, std::uint16_t port) {
    const endpoint end{std::move(host), port};
    address_list addresses = resolve(end, AI_NUMERICHOST);
    if (!addresses) addresses = co_await run_blocking([&] { return resolve(end, 0); });
    for (const addrinfo* at = addresses.get();; at = at->ai_next) {
        try {
            auto socket = open_socket(at->ai_family, name_of(end));
            keep_alive(*socket);
            co_await io_operation{io_kind::connect, socket.get(), at->ai_addr, at->ai_addrlen};
            co_return tcp_stream{std::move(socket)};
        } catch (const io_error&) {
            if (at->ai_next == nullptr) throw;
        }
    }
}

tcp_stream tcp_stream::adopt(native_descriptor socket) {
    return tcp_stream{named_for_peer(adopt_socket(socket, socket_role::stream, {AF_INET, AF_INET6}, "TCP"))};
}

endpoint tcp_stream::peer() const {
    if (std::optional<endpoint> found = peer_of(handle())) return std::move(*found);
    throw_io_error(std::make_error_code(std::errc::not_connected), handle_->path, "find the peer");
}

tcp_listener::tcp_listener(const std::string& address, std::uint16_t port) : tcp_listener{listen_at({address, port})} {}

tcp_listener::tcp_listener(owned_handle listening) : socket_base{std::move(listening)} {
    socket_address bound;
    if (::getsockname(native_handle(), bound.get(), &bound.size) != 0)
        throw_io_error(native::last_error(), handle_->path, "listen");
    const endpoint local = endpoint_of(bound);
    keep_alive(*handle_);
    port_ = local.port;
    handle_->path = name_of(local);
}

tcp_listener tcp_listener::adopt(native_descriptor socket) {
    return tcp_listener{adopt_socket(socket, socket_role::listener, {AF_INET, AF_INET6}, "TCP")};
}

task<tcp_stream> tcp_listener::accept() const {
    return accept_on(handle(), [](owned_handle socket) { return tcp_stream{named_for_peer(std::move(socket))}; });
}

} // namespace millrace
