#pragma once

#include <millrace/io/detail/socket.hpp>

#include <filesystem>
#include <memory>

namespace millrace {

/// A connection to another process on this machine. It has read_some, write_all, finish_writing and
/// native_handle, whose contracts are in detail/socket.hpp.
class MILLRACE_API unix_stream : public detail::stream_socket {
public:
    /// Waits while the listener's queue is full.
    ///
    /// Resumes:  on any worker of the awaiting task's context.
    /// Cancel:   a connection that won the race is still given.
    /// Throws:   io_error, cancelled.
    static task<unix_stream> connect(std::filesystem::path path);

    /// Takes over a connected Unix stream socket. If this throws io_error, the caller still owns the socket.
    static unix_stream adopt(native_descriptor socket);

private:
    friend class unix_listener;
    using stream_socket::stream_socket;
};

class MILLRACE_API unix_listener : public detail::socket_base {
public:
    /// Listens at `path`, and removes that name when it is destroyed. A socket that a dead process
    /// left there is replaced; anything else there is an io_error. On Linux, a path that starts with
    /// a NUL is an abstract name.
    explicit unix_listener(const std::filesystem::path& path);

    /// Takes over a listening Unix stream socket, and leaves its name alone. If this throws io_error, the caller still
    /// owns the socket.
    static unix_listener adopt(native_descriptor socket);

    /// Resumes:  on any worker of the awaiting task's context.
    /// Lifetime: the listener must outlive the await.
    /// Cancel:   takes no client.
    /// Throws:   io_error, cancelled.
    task<unix_stream> accept() const;

private:
    explicit unix_listener(detail::owned_handle listening) noexcept : socket_base{std::move(listening)} {}

    class bound_name;
    std::shared_ptr<const bound_name> name_;
};

} // namespace millrace
