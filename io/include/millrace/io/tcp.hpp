#pragma once

#include <millrace/io/detail/socket.hpp>
#include <millrace/io/endpoint.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace {

/// A TCP connection, with Nagle's algorithm off and keep-alive on. It has read_some, write_all, finish_writing and
/// native_handle, whose contracts are in detail/socket.hpp.
class MILLRACE_API tcp_stream : public detail::stream_socket {
public:
    /// `host` is an IPv4 or IPv6 address, or a name, whose addresses are tried in turn.
    ///
    /// Resumes:  on any worker of the awaiting task's context.
    /// Cancel:   a look-up that has begun is waited for; a connection that won the race is still given.
    /// Throws:   io_error, cancelled.
    static task<tcp_stream> connect(std::string host, std::uint16_t port);

    /// Takes over a connected TCP socket. If this throws io_error, the caller still owns the socket.
    static tcp_stream adopt(native_descriptor socket);

    /// Returns the address of the other end. Throws io_error if the system no longer knows the address. Linux knows it
    /// even after a reset.
    [[nodiscard]] endpoint peer() const;

private:
    friend class tcp_listener;
    explicit tcp_stream(detail::owned_handle connected) noexcept;
};

class MILLRACE_API tcp_listener : public detail::socket_base {
public:
    /// Listens on an IPv4 or IPv6 address. With port 0 the system picks a port. Throws io_error.
    explicit tcp_listener(const std::string& address = "127.0.0.1", std::uint16_t port = 0);

    /// Takes over a listening TCP socket, such as systemd passes. If this throws io_error, the caller still owns the
    /// socket.
    static tcp_listener adopt(native_descriptor socket);

    [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

    /// Resumes:  on any worker of the awaiting task's context.
    /// Lifetime: the listener must outlive the await.
    /// Cancel:   takes no client.
    /// Throws:   io_error, cancelled.
    task<tcp_stream> accept() const;

private:
    explicit tcp_listener(detail::owned_handle listening);

    std::uint16_t port_ = 0;
};

} // namespace millrace
