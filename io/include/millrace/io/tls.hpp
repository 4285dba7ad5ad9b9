#pragma once

#include <millrace/io/tcp.hpp>

#include <chrono>
#include <filesystem>
#include <memory>

struct ssl_ctx_st;

namespace millrace {
namespace detail {
class tls_session;
} // namespace detail

/// Certificates and settings for any number of connections, on any threads. Copies share them. Making a context reads
/// files on the calling thread, and throws io_error, also in a build without OpenSSL.
class MILLRACE_API tls_context {
public:
    /// Both are PEM files. The first holds the server's certificate, and then any intermediate ones.
    static tls_context server(const std::filesystem::path& certificate, const std::filesystem::path& key);

    /// Trusts the system's authorities.
    static tls_context client();
    /// Trusts only the certificates in this PEM file.
    static tls_context client(const std::filesystem::path& authorities);
    /// Trusts anyone, so it protects against eavesdroppers but not against impostors.
    static tls_context unverified_client();

    /// OpenSSL's SSL_CTX, for settings that Millrace does not make. Change it before the first connection.
    [[nodiscard]] ssl_ctx_st* native_handle() const noexcept { return settings_.get(); }

private:
    explicit tls_context(std::shared_ptr<ssl_ctx_st> settings) noexcept : settings_{std::move(settings)} {}

    std::shared_ptr<ssl_ctx_st> settings_;
};

/// A TLS 1.2 or 1.3 connection. One read may run at a time, and writes take turns. For each operation:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the stream and the bytes must outlive the await.
/// Cancel:   a handshake closes its connection. A read takes nothing. A write has sent nothing, or
///           else every later write is an io_error.
/// Throws:   io_error, also for a refused certificate and a stream cut before its closing alert; cancelled.
class MILLRACE_API tls_stream {
public:
    /// The server's handshake. A handshake that takes longer than `limit` is an io_error with the code `timed_out`.
    static task<tls_stream> accept(const tls_context& keys, tcp_stream peer,
                                   std::chrono::duration<double> limit = std::chrono::seconds{10});

    /// The client's handshake. The certificate must be trusted, current, and made out to `host`, which is a name or an
    /// IP address. The default limit is longer than the server's, since a busy server may leave the client in its
    /// queue.
    static task<tls_stream> connect(const tls_context& trust, tcp_stream peer, std::string host,
                                    std::chrono::duration<double> limit = std::chrono::seconds{60});
    static task<tls_stream> connect(const tls_context& trust, std::string host, std::uint16_t port,
                                    std::chrono::duration<double> limit = std::chrono::seconds{60});

    tls_stream(tls_stream&&) noexcept = default;
    tls_stream& operator=(tls_stream&& other) noexcept;
    /// Answers the peer's closing alert, if that is all that is left to say. Otherwise the peer sees a cut.
    ~tls_stream();

    /// Zero means that the peer has sent its closing alert.
    task<std::size_t> read_some(std::span<std::byte> into) const;

    task<void> write_all(std::span<const std::byte> bytes) const;
    task<void> write_all(std::string_view text) const { return write_all(std::as_bytes(std::span{text})); }

    /// Sends the closing alert, by which the peer knows that it has everything. The stream can still be read. On Linux
    /// the task ends once the peer's system has received all that was written, so the stream may then be destroyed.
    task<void> finish_writing() const;

    /// These return the values of the underlying tcp_stream.
    [[nodiscard]] endpoint peer() const;
    [[nodiscard]] native_descriptor native_handle() const;

private:
    friend buffered_reader;
    explicit tls_stream(std::shared_ptr<detail::tls_session> session) noexcept : session_{std::move(session)} {}
    static task<tls_stream> establish(std::shared_ptr<detail::tls_session> session,
                                      std::chrono::duration<double> limit);
    [[nodiscard]] detail::tls_session& session() const;
    [[nodiscard]] std::shared_ptr<detail::shared_reader> share() const;

    std::shared_ptr<detail::tls_session> session_;
};

} // namespace millrace
