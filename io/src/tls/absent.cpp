// In a build without OpenSSL no context can be made, and so no stream.

#include "tls/engine.hpp"

#include <millrace/io/tls.hpp>

namespace millrace {
namespace {

[[noreturn]] void refuse_tls() {
    throw io_error{std::make_error_code(std::errc::function_not_supported),
                   {},
                   "cannot use TLS: this build has no OpenSSL; install its headers and configure with -Dtls=enabled"};
}

} // namespace

tls_context tls_context::server(const std::filesystem::path& /*certificate*/, const std::filesystem::path& /*key*/) {
    refuse_tls();
}
tls_context tls_context::client() { refuse_tls(); }
tls_context tls_context::client(const std::filesystem::path& /*authorities*/) { refuse_tls(); }
tls_context tls_context::unverified_client() { refuse_tls(); }

namespace detail {

void tls_engine::freer::operator()(ssl_st* /*connection*/) const noexcept {}
tls_engine::tls_engine(tls_context settings, std::optional<std::string> /*host*/) : settings_{std::move(settings)} {
    refuse_tls();
}
tls_engine::step tls_engine::shake_hands() { refuse_tls(); }
tls_engine::step tls_engine::decrypt(std::span<std::byte> /*into*/, std::size_t& /*count*/) { refuse_tls(); }
tls_engine::step tls_engine::encrypt(std::span<const std::byte> /*bytes*/) { refuse_tls(); }
tls_engine::step tls_engine::close() { refuse_tls(); }
bool tls_engine::owes_only_an_answer() { refuse_tls(); }
bool tls_engine::peer_has_closed() { refuse_tls(); }
std::string tls_engine::take_output() { refuse_tls(); }
std::string tls_engine::failure() { refuse_tls(); }

} // namespace detail
} // namespace millrace
