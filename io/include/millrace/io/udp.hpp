#pragma once

#include <millrace/io/detail/socket.hpp>
#include <millrace/io/endpoint.hpp>

namespace millrace {

/// What udp_socket::receive_from has put into its buffer.
struct datagram {
    datagram() noexcept {} // NOLINT(modernize-use-equals-default): g++ 12 miscompiles aggregates that own memory

    std::size_t size = 0; ///< Never more than the buffer holds. A datagram may be empty.
    endpoint sender;
    bool truncated = false; ///< The datagram did not fit, and the rest of it is gone.
};

/// A UDP socket. Any number of tasks may send and receive at once. For each operation:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the socket and the bytes must outlive the await.
/// Cancel:   nothing was sent or received, and the same holds for an operation that loses a when_any.
/// Throws:   io_error, cancelled.
class MILLRACE_API udp_socket : public detail::socket_base {
public:
    /// Binds to an IPv4 or IPv6 address. With port 0 the system picks a port. To reach other machines, bind to
    /// "0.0.0.0" or "::". Throws io_error.
    explicit udp_socket(const std::string& address = "127.0.0.1", std::uint16_t port = 0);

    [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

    /// Sends one datagram. The address of `to` may be a name, which is then looked up each time.
    task<void> send_to(std::span<const std::byte> bytes, endpoint to) const;
    task<void> send_to(std::string_view text, endpoint to) const {
        return send_to(std::as_bytes(std::span{text}), std::move(to));
    }

    /// Waits for one datagram. A buffer of 65,535 bytes holds any datagram.
    task<datagram> receive_from(std::span<std::byte> into) const;

private:
    std::uint16_t port_ = 0;
};

} // namespace millrace
