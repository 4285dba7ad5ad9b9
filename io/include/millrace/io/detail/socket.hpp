#pragma once

#include <millrace/io/descriptor.hpp>
#include <millrace/io/detail/shared_reader.hpp>
#include <millrace/io/file.hpp>

#include <span>
#include <string_view>

namespace millrace {

class buffered_reader;

namespace detail {

struct socket_traffic;

/// What every kind of socket has.
class MILLRACE_API socket_base {
public:
    /// Returns the descriptor, for setting options that Millrace does not set. The socket still owns the descriptor,
    /// which is invalid in a simulation.
    [[nodiscard]] native_descriptor native_handle() const;

protected:
    explicit socket_base(owned_handle handle) noexcept : handle_{std::move(handle)} {}

    /// Throws usage_error if the socket has been moved from.
    [[nodiscard]] io_handle& handle() const;

    owned_handle handle_;
};

class stream_socket;

/// Starts counting a connection's reads and writes, for a server. No read or write may be under way.
MILLRACE_API std::shared_ptr<const socket_traffic> watch_traffic(const stream_socket& stream);

/// What tcp_stream and unix_stream share. One read may run at a time, and writes take turns. For each:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the stream and the bytes must outlive the await.
/// Cancel:   waits until the system has let go of the bytes. A read takes nothing: what has arrived waits for the
///           next. A write has sent nothing, or else every later write is an io_error.
/// Throws:   io_error, also for a closed peer, which never raises SIGPIPE; cancelled.
class MILLRACE_API stream_socket : public socket_base {
public:
    /// Zero means that the peer has finished writing.
    [[nodiscard]] read_operation read_some(std::span<std::byte> into) const noexcept {
        return {io_kind::receive, handle_.get(), into.data(), into.size()};
    }

    task<void> write_all(std::span<const std::byte> bytes) const;
    task<void> write_all(std::string_view text) const { return write_all(std::as_bytes(std::span{text})); }

    /// Tells the peer that nothing more will be written. The stream can still be read.
    void finish_writing() const;

protected:
    using socket_base::socket_base;

private:
    friend buffered_reader;
    friend class tls_session;
    friend std::shared_ptr<const socket_traffic> watch_traffic(const stream_socket& stream);
    [[nodiscard]] std::shared_ptr<shared_reader> share() const;
};

} // namespace detail
} // namespace millrace
