#pragma once

#include <millrace/io/file.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace millrace {

/// A TCP connection, with Nagle's algorithm off. One read and one write may run at a time. For each:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the stream and the bytes must outlive the await.
/// Cancel:   waits until the system has let go of the bytes. A read that won the race keeps its
///           bytes; a cancelled write may have sent some.
/// Throws:   io_error, also for a closed peer, which never raises SIGPIPE; cancelled.
class MILLRACE_API tcp_stream {
public:
    /// `host` is an IPv4 or IPv6 address, or a name, whose addresses are tried in turn.
    static task<tcp_stream> connect(std::string host, std::uint16_t port);

    /// Zero means that the peer has finished writing.
    [[nodiscard]] read_operation read_some(std::span<std::byte> into) const noexcept {
        return {detail::io_kind::receive, handle_.get(), into.data(), into.size()};
    }

    task<void> write_all(std::span<const std::byte> bytes) const;
    task<void> write_all(std::string_view text) const { return write_all(std::as_bytes(std::span{text})); }

    /// Tells the peer that nothing more will be written. Reading goes on.
    void finish_writing() const;

private:
    friend class tcp_listener;
    explicit tcp_stream(detail::owned_handle handle) noexcept;

    detail::owned_handle handle_;
};

class MILLRACE_API tcp_listener {
public:
    /// Listens on an IPv4 or IPv6 address. With port 0 the system picks one. Throws io_error.
    explicit tcp_listener(const std::string& address = "127.0.0.1", std::uint16_t port = 0);

    [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

    /// Resumes:  on any worker of the awaiting task's context.
    /// Lifetime: the listener must outlive the await.
    /// Cancel:   a connection that won the race is still given.
    /// Throws:   io_error, cancelled.
    task<tcp_stream> accept() const;

private:
    detail::owned_handle handle_;
    std::uint16_t port_ = 0;
};

} // namespace millrace
