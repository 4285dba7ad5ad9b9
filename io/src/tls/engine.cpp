#include "tls/engine.hpp"

#include "tls/errors.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/error.hpp>

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace millrace::detail {

/// The BIO through which OpenSSL reaches an engine's buffers.
struct tls_transport {
    /// A read can produce replies, which wait for the next write. A peer must not pile them up.
    static constexpr std::size_t most_unsent_bytes = std::size_t{1} << 20U;

    static tls_engine& engine(BIO* transport) noexcept { return *static_cast<tls_engine*>(BIO_get_data(transport)); }

    static int read(BIO* transport, char* into, std::size_t room, std::size_t* count) noexcept {
        BIO_clear_retry_flags(transport);
        tls_engine& from = engine(transport);
        *count = from.is_writing_ ? 0 : from.input.give({reinterpret_cast<std::byte*>(into), room});
        if (*count == 0) BIO_set_retry_read(transport);
        return *count != 0 ? 1 : 0;
    }

    static int write(BIO* transport, const char* bytes, std::size_t size, std::size_t* count) noexcept try {
        BIO_clear_retry_flags(transport);
        std::string& output = engine(transport).output_;
        if (output.size() > most_unsent_bytes) return 0;
        output.append(bytes, size);
        *count = size;
        return 1;
    } catch (const std::bad_alloc&) {
        return 0;
    }

    static long control(BIO* /*transport*/, int command, long /*number*/, void* /*pointer*/) noexcept {
        return command == BIO_CTRL_FLUSH ? 1 : 0;
    }

    static BIO* make(tls_engine& owner) {
        static const BIO_METHOD* const method = [] {
            BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "millrace");
            if (made == nullptr) throw std::bad_alloc{};
            BIO_meth_set_read_ex(made, read);
            BIO_meth_set_write_ex(made, write);
            BIO_meth_set_ctrl(made, control);
            return made;
        }();
        BIO* transport = BIO_new(method);
        if (transport == nullptr) throw std::bad_alloc{};
        BIO_set_data(transport, &owner);
        BIO_set_init(transport, 1);
        return transport;
    }
};

void tls_engine::freer::operator()(SSL* connection) const noexcept { SSL_free(connection); }

tls_engine::tls_engine(tls_context settings, std::optional<std::string> host)
    : settings_{std::move(settings)}, host_{std::move(host)} {
    if (settings_.native_handle() == nullptr) throw usage_error{"this tls_context has been moved from"};
    // A server's context verifies nobody, so a client must never be given a server's context by mistake.
    if ((SSL_CTX_get_ssl_method(settings_.native_handle()) == TLS_client_method()) != host_.has_value())
        throw usage_error{"tls_stream::accept needs tls_context::server, and connect needs tls_context::client"};
    if (host_) open();
}

void tls_engine::open() {
    connection_.reset(SSL_new(settings_.native_handle()));
    if (!connection_) throw std::bad_alloc{};
    BIO* transport = tls_transport::make(*this);
    SSL_set_bio(connection_.get(), transport, transport);
    if (host_) {
        expect_host(*host_);
        SSL_set_connect_state(connection_.get());
    } else {
        SSL_set_accept_state(connection_.get());
    }
}

// To OpenSSL, an empty name means "check none", and a name that starts with a dot means "any under this domain".
void tls_engine::expect_host(const std::string& host) {
    X509_VERIFY_PARAM* checks = SSL_get0_param(connection_.get());
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    const bool plausible = !host.empty() && host.front() != '.' && host.find('\0') == std::string::npos;
    if (plausible && X509_VERIFY_PARAM_set1_ip_asc(checks, host.c_str()) == 1) return;
    std::string name = host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
    if (!plausible || X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) != 1 ||
        SSL_ctrl(connection_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data()) != 1) {
        throw usage_error{"tls_stream::connect needs the server's name or address, and got " + in_quotes(host)};
    }
}

std::string tls_engine::explain() const {
    const bool unverified = ERR_GET_REASON(ERR_peek_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED;
    const bool plain_text = ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER ||
                            ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST;
    std::string reason = take_openssl_reason();
    if (plain_text) return reason + "; the peer does not seem to speak TLS";
    if (!unverified) return reason;
    const long verdict = SSL_get_verify_result(connection_.get());
    reason = std::string{"the certificate is refused: "} + X509_verify_cert_error_string(verdict);
    switch (verdict) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return reason + "; it is not for the host name " + in_quotes(host_.value_or(""));
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        return reason + "; its issuer is unknown, and can be trusted with tls_context::client(authorities)";
    default: return reason;
    }
}

tls_engine::step tls_engine::judge(int result) {
    if (result > 0) return step::done;
    switch (SSL_get_error(connection_.get(), result)) {
    case SSL_ERROR_WANT_READ: return step::needs_input;
    case SSL_ERROR_ZERO_RETURN: return step::closed;
    default: failure_ = explain(); return step::failed;
    }
}

tls_engine::step tls_engine::shake_hands() {
    const std::lock_guard guard{mutex_};
    if (!connection_) { // A client that has said nothing costs no memory in OpenSSL.
        if (input.held().empty()) return step::needs_input;
        open();
    }
    ERR_clear_error();
    return judge(SSL_do_handshake(connection_.get()));
}

tls_engine::step tls_engine::decrypt(std::span<std::byte> into, std::size_t& count) {
    const std::lock_guard guard{mutex_};
    count = 0;
    if (!failure_.empty()) return step::failed;
    ERR_clear_error();
    const bool was_open = (SSL_get_shutdown(connection_.get()) & SSL_RECEIVED_SHUTDOWN) == 0;
    step last = step::done;
    while (last == step::done && count < into.size()) {
        if (was_open && input.held().empty() && SSL_has_pending(connection_.get()) == 0) return step::needs_input;
        std::size_t more = 0;
        last = judge(SSL_read_ex(connection_.get(), into.data() + count, into.size() - count, &more));
        count += more;
    }
    if (last == step::closed && was_open) owes_answer_ = true;
    return last;
}

tls_engine::step tls_engine::encrypt(std::span<const std::byte> bytes) {
    const std::lock_guard guard{mutex_};
    if (!failure_.empty()) return step::failed;
    if ((SSL_get_shutdown(connection_.get()) & SSL_SENT_SHUTDOWN) != 0) return step::closed;
    owes_answer_ = false;
    constexpr std::size_t room_for_record_headers = 512;
    output_.reserve(output_.size() + bytes.size() + room_for_record_headers);
    ERR_clear_error();
    std::size_t written = 0;
    is_writing_ = true;
    const int result = SSL_write_ex(connection_.get(), bytes.data(), bytes.size(), &written);
    is_writing_ = false;
    if (result == 1) return step::done;
    const bool wants_input = SSL_get_error(connection_.get(), result) == SSL_ERROR_WANT_READ;
    failure_ = wants_input ? "the peer has sent only a part of a handshake message" : explain();
    return step::failed;
}

tls_engine::step tls_engine::close() {
    const std::lock_guard guard{mutex_};
    if (!failure_.empty()) return step::failed;
    owes_answer_ = false;
    // A second call would wait for the peer's alert, and drop the data before it.
    if ((SSL_get_shutdown(connection_.get()) & SSL_SENT_SHUTDOWN) != 0) return step::done;
    ERR_clear_error();
    if (SSL_shutdown(connection_.get()) >= 0) return step::done;
    failure_ = explain();
    return step::failed;
}

bool tls_engine::owes_only_an_answer() {
    const std::lock_guard guard{mutex_};
    return owes_answer_;
}

bool tls_engine::peer_has_closed() {
    const std::lock_guard guard{mutex_};
    return (SSL_get_shutdown(connection_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

std::string tls_engine::take_output() {
    const std::lock_guard guard{mutex_};
    return std::exchange(output_, {});
}

std::string tls_engine::failure() {
    const std::lock_guard guard{mutex_};
    return failure_;
}

} // namespace millrace::detail
