#include "handle.hpp"
#include "tls/errors.hpp"

#include <millrace/io/tls.hpp>

#include <array>

#include <openssl/ssl.h>

namespace millrace {
namespace {

std::shared_ptr<SSL_CTX> common_tls_settings(const SSL_METHOD* role) {
    ERR_clear_error();
    std::shared_ptr<SSL_CTX> settings{SSL_CTX_new(role), SSL_CTX_free};
    if (!settings) {
        throw io_error{
            std::make_error_code(std::errc::not_supported), {}, "cannot set up TLS: " + detail::take_openssl_reason()};
    }
    SSL_CTX* made = settings.get();
    if (SSL_CTX_get_min_proto_version(made) < TLS1_2_VERSION) SSL_CTX_set_min_proto_version(made, TLS1_2_VERSION);
    // Without renegotiation a write never has to read, so the two directions stay independent.
    SSL_CTX_set_options(made, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(made, SSL_MODE_RELEASE_BUFFERS);
    // A client that only writes would close on unread tickets, and the reset would cost the server its data.
    SSL_CTX_set_num_tickets(made, 0);
    // OpenSSL would ask for a key's password on the terminal.
    SSL_CTX_set_default_passwd_cb(made, [](char*, int, int, void*) { return -1; });
    return settings;
}

std::shared_ptr<SSL_CTX> verifying_tls_settings() {
    std::shared_ptr<SSL_CTX> settings = common_tls_settings(TLS_client_method());
    SSL_CTX_set_verify(settings.get(), SSL_VERIFY_PEER, nullptr);
    // Whatever is listed as trusted ends a chain, even if it is not a root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(settings.get()), X509_V_FLAG_PARTIAL_CHAIN);
    return settings;
}

template <std::invocable<const char*> Load>
void load_pem(const std::filesystem::path& path, std::string_view what, Load load) {
    detail::refuse_nul(path, "open");
    const std::u8string name = path.u8string();
    if (load(reinterpret_cast<const char*>(name.c_str())) == 1) return;
    const unsigned long cause = ERR_peek_error();
    const std::error_code code = ERR_GET_LIB(cause) == ERR_LIB_SYS
                                     ? std::error_code{ERR_GET_REASON(cause), std::generic_category()}
                                     : std::make_error_code(std::errc::invalid_argument);
    throw io_error{code, path, "cannot load " + std::string{what} + ": " + detail::take_openssl_reason()};
}

} // namespace

tls_context tls_context::server(const std::filesystem::path& certificate, const std::filesystem::path& key) {
    std::shared_ptr<SSL_CTX> settings = common_tls_settings(TLS_server_method());
    SSL_CTX* made = settings.get();
    // Without a name for its sessions, a server that verifies its clients fails every resumed handshake.
    constexpr std::array<unsigned char, 8> session_context{'m', 'i', 'l', 'l', 'r', 'a', 'c', 'e'};
    SSL_CTX_set_session_id_context(made, session_context.data(), session_context.size());
    load_pem(certificate, "a PEM certificate",
             [&](const char* name) { return SSL_CTX_use_certificate_chain_file(made, name); });
    load_pem(key, "the certificate's key, as PEM with no password", [&](const char* name) {
        return SSL_CTX_use_PrivateKey_file(made, name, SSL_FILETYPE_PEM) == 1 ? SSL_CTX_check_private_key(made) : 0;
    });
    return tls_context{std::move(settings)};
}

tls_context tls_context::client() {
    std::shared_ptr<SSL_CTX> settings = verifying_tls_settings();
    SSL_CTX_set_default_verify_paths(settings.get());
    return tls_context{std::move(settings)};
}

tls_context tls_context::client(const std::filesystem::path& authorities) {
    std::shared_ptr<SSL_CTX> settings = verifying_tls_settings();
    load_pem(authorities, "PEM certificates",
             [&](const char* name) { return SSL_CTX_load_verify_locations(settings.get(), name, nullptr); });
    return tls_context{std::move(settings)};
}

tls_context tls_context::unverified_client() { return tls_context{common_tls_settings(TLS_client_method())}; }

} // namespace millrace
