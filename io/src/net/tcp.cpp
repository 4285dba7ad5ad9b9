#include "handle.hpp"
#include "native.hpp"

#include <millrace/io/tcp.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <algorithm>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#endif

namespace millrace {
namespace {

using namespace detail;
using address_list = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;
using native_socket = decltype(::socket(0, 0, 0));

native_socket socket_of(const io_handle& handle) noexcept { return static_cast<native_socket>(handle.native); }

std::filesystem::path name_of(const std::string& host, std::uint16_t port) {
    const std::string name =
        (host.find(':') != std::string::npos ? '[' + host + ']' : host) + ':' + std::to_string(port);
    return std::u8string{name.begin(), name.end()};
}

/// With AI_NUMERICHOST it never waits, and gives null for a name.
address_list resolve(const std::string& host, std::uint16_t port, int flags) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    wanted.ai_flags = flags | AI_NUMERICSERV;
    addrinfo* found = nullptr;
    const int fault = host.find('\0') != std::string::npos
                          ? EAI_NONAME
                          : getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
    if (fault != 0 && flags != AI_NUMERICHOST) {
        throw io_error{std::make_error_code(std::errc::host_unreachable), name_of(host, port),
                       std::string{"cannot resolve: "} + gai_strerror(fault)};
    }
    return {found, freeaddrinfo};
}

owned_handle socket_handle(std::filesystem::path name, int family) {
    auto handle = make_handle(std::move(name));
    handle->is_socket = true;
    handle->family = family;
    return handle;
}

owned_handle open_socket(const addrinfo& address, std::filesystem::path name) {
    auto handle = socket_handle(std::move(name), address.ai_family);
#ifdef _WIN32
    handle->native = static_cast<native_handle>(WSASocketW(address.ai_family, SOCK_STREAM, IPPROTO_TCP, nullptr, 0,
                                                           WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
#else
    handle->native = ::socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP);
#endif
    if (handle->native == no_handle) throw_io_error(native::last_error(), handle->path, "open a socket");
    return handle;
}

void turn_on(const io_handle& handle, int level, int option) noexcept {
    const int on = 1;
    setsockopt(socket_of(handle), level, option, reinterpret_cast<const char*>(&on), sizeof on);
}

template <class Handle>
io_handle& require_open(const Handle& handle) {
    if (!handle) throw usage_error{"this socket has been moved from"};
    return *handle;
}

} // namespace

tcp_stream::tcp_stream(owned_handle handle) noexcept : handle_{std::move(handle)} {
    turn_on(*handle_, IPPROTO_TCP, TCP_NODELAY);
}

task<tcp_stream> tcp_stream::connect(std::string host, std::uint16_t port) {
    address_list addresses = resolve(host, port, AI_NUMERICHOST);
    if (!addresses) addresses = co_await run_blocking([&] { return resolve(host, port, 0); });
    for (const addrinfo* at = addresses.get();; at = at->ai_next) {
        try {
            auto handle = open_socket(*at, name_of(host, port));
            co_await io_operation{io_kind::connect, handle.get(), at->ai_addr, at->ai_addrlen};
            co_return tcp_stream{std::move(handle)};
        } catch (const io_error&) {
            if (at->ai_next == nullptr) throw;
        }
    }
}

task<void> tcp_stream::write_all(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const std::size_t sent = co_await io_operation{io_kind::send, handle_.get(), bytes.data(), bytes.size()};
        bytes = bytes.subspan(sent);
    }
}

void tcp_stream::finish_writing() const {
    constexpr int writing = 1; // SHUT_WR and SD_SEND.
    if (::shutdown(socket_of(require_open(handle_)), writing) != 0)
        throw_io_error(native::last_error(), handle_->path, "write");
}

tcp_listener::tcp_listener(const std::string& address, std::uint16_t port) {
    const address_list local = resolve(address, port, AI_NUMERICHOST);
    if (!local) {
        throw io_error{std::make_error_code(std::errc::invalid_argument), name_of(address, port),
                       "cannot listen: give an IP address, such as 127.0.0.1 or ::1"};
    }
    handle_ = open_socket(*local, name_of(address, port));
#ifndef _WIN32 // There it would let another program take the port.
    turn_on(*handle_, SOL_SOCKET, SO_REUSEADDR);
#endif
    sockaddr_in6 bound{}; // The port is at the same place for IPv4.
    socklen_t bound_bytes = sizeof bound;
    const native_socket socket = socket_of(*handle_);
    if (::bind(socket, local->ai_addr, static_cast<socklen_t>(local->ai_addrlen)) != 0 ||
        ::listen(socket, SOMAXCONN) != 0 ||
        ::getsockname(socket, reinterpret_cast<sockaddr*>(&bound), &bound_bytes) != 0) {
        throw_io_error(native::last_error(), handle_->path, "listen");
    }
    port_ = ntohs(bound.sin6_port);
    handle_->path = name_of(address, port_);
}

task<tcp_stream> tcp_listener::accept() const {
    for (io_handle& listening = require_open(handle_);;) {
        try {
            auto peer = socket_handle(listening.path, listening.family);
            co_await io_operation{io_kind::accept, &listening, peer.get()};
            co_return tcp_stream{std::move(peer)};
        } catch (const io_error& failure) {
            // accept(2): these belong to one connection that has gone already, not to the listener.
            using enum std::errc;
            const auto passing = {connection_aborted, protocol_error,     network_down,           network_unreachable,
                                  host_unreachable,   no_protocol_option, operation_not_supported};
#ifdef __linux__
            if (failure.code().value() == EHOSTDOWN || failure.code().value() == ENONET) continue;
#endif
            if (std::ranges::none_of(passing, [&](std::errc each) { return failure.code() == each; })) throw;
        }
    }
}

} // namespace millrace
