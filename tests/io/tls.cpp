#include "io/streams.hpp"

using test::mentions;

#ifdef MILLRACE_HAS_TLS
#include "io/certificate.hpp"
#include "tls/engine.hpp"

#include <openssl/ssl.h>

namespace {

struct tls_identity {
    explicit tls_identity(long days = 1) { test::write_certificate(pem.path, days); }
    [[nodiscard]] mr::tls_context server() const { return mr::tls_context::server(pem.path, pem.path); }
    [[nodiscard]] mr::tls_context client() const { return mr::tls_context::client(pem.path); }

    test::temporary_file pem{"", u8".pem"};
};

/// The server's end, and then the client's.
std::tuple<mr::result<mr::tls_stream>, mr::result<mr::tls_stream>> shake_hands(mr::executor& on,
                                                                               const mr::tls_context& keys,
                                                                               const mr::tls_context& trust,
                                                                               const char* host = "localhost") {
    auto [server, client] = test::connected(on, mr::tcp_listener{});
    return on.block_on(mr::when_all(mr::as_result(mr::tls_stream::accept(keys, std::move(server))),
                                    mr::as_result(mr::tls_stream::connect(trust, std::move(client), host))));
}

std::string refusal_of(const mr::result<mr::tls_stream>& end) {
    return test::message_of<mr::io_error>([&] { end.value(); });
}

void hand_over(std::string_view bytes, mr::detail::tls_engine& to) {
    for (const char each : bytes) {
        to.input.room().front() = static_cast<std::byte>(each);
        to.input.commit(1);
    }
}

} // namespace

TEST_CASE("megabytes cross a TLS connection both ways at once, in both versions") {
    ON_EACH_BACKEND();
    const tls_identity known;
    const mr::tls_context trust = known.client();
    const long version = GENERATE(TLS1_2_VERSION, TLS1_3_VERSION);
    SSL_CTX_set_max_proto_version(trust.native_handle(), version);
    const auto [server, client] = shake_hands(*context, known.server(), trust, "127.0.0.1");
    const std::string text = test::repeat(test::random{2}.digits(9973), 500);
    const auto [a, b, first, second] =
        context->block_on(mr::when_all(test::write_and_finish(*server, text), test::write_and_finish(*client, text),
                                       test::read_all(*server), test::read_all(*client)));
    CHECK((first == text && second == text));
    CHECK(context->block_on(test::read_all(*server)).empty());
    CHECK(mentions(test::io_failure(*context, client->write_all("more")), "cannot write"));
    CHECK(server->peer().address == "127.0.0.1");
}

TEST_CASE("a wrong name, an expired or an unknown certificate is an error that says so") {
    mr::context context{{.threads = 2}};
    const tls_identity known;
    const tls_identity stranger;
    const tls_identity expired{-1};
    const auto refusal = [&](const tls_identity& server, const mr::tls_context& trust, const char* host) {
        const auto [accepted, connected] = shake_hands(context, server.server(), trust, host);
        CHECK(mentions(refusal_of(accepted), "alert") == !connected);
        return refusal_of(connected);
    };
    CHECK(refusal(known, known.client(), "localhost").empty());
    CHECK(mentions(refusal(known, known.client(), "other.test"), "not for the host name \"other.test\""));
    CHECK(mentions(refusal(known, known.client(), "127.0.0.2"), "not for the host name"));
    CHECK(mentions(refusal(expired, expired.client(), "localhost"), "expired"));
    CHECK(mentions(refusal(stranger, known.client(), "localhost"), "issuer is unknown"));
    CHECK(mentions(refusal(stranger, mr::tls_context::client(), "localhost"), "issuer is unknown"));
    CHECK(refusal(expired, mr::tls_context::unverified_client(), "other.test").empty());
    CHECK_THROWS_AS(shake_hands(context, known.server(), known.client(), ""), mr::usage_error);
    CHECK_THROWS_AS(shake_hands(context, known.server(), known.server()), mr::usage_error);
}

TEST_CASE("keys that cannot be used are refused with their file's name") {
    const tls_identity known;
    const tls_identity other;
    const test::temporary_file junk{"junk", u8".pem"};
    const auto refusal = [](const std::filesystem::path& certificate, const std::filesystem::path& key) {
        return test::message_of<mr::io_error>([&] { mr::tls_context::server(certificate, key); });
    };
    CHECK(mentions(refusal("missing.pem", known.pem.path), "missing.pem: cannot load a PEM certificate: No such file"));
    CHECK(mentions(refusal(known.pem.path, junk.path), junk.path.filename().string()));
    CHECK(mentions(refusal(known.pem.path, other.pem.path), "mismatch"));
    CHECK_THROWS_AS(mr::tls_context::client(junk.path), mr::io_error);
}

TEST_CASE("a TLS stream that is cut is an error, after the bytes that came") {
    ON_EACH_BACKEND();
    const tls_identity known;
    auto [server, client] = shake_hands(*context, known.server(), known.client());
    mr::buffered_reader input{*server};
    context->block_on(client->write_all("whole\nhalf"));
    std::move(client).value();
    CHECK(context->block_on(input.read_line()) == "whole");
    CHECK(mentions(test::io_failure(*context, input.read_line()), "without its closing alert"));
    CHECK(mentions(test::io_failure(*context, input.read_line()), "without its closing alert"));
}

TEST_CASE("a dropped TLS stream answers a closing alert, unless it has written since") {
    ON_EACH_BACKEND();
    const tls_identity known;
    const bool writes = GENERATE(false, true);
    auto [server, client] = shake_hands(*context, known.server(), known.client());
    context->block_on(client->finish_writing());
    CHECK(context->block_on(test::read_all(*server)).empty());
    if (writes) context->block_on(server->write_all("half an answer"));
    std::move(server).value();
    CHECK(mentions(test::io_failure(*context, test::read_all(*client)), "cut") == writes);
}

TEST_CASE("a handshake with a peer that is silent, leaves or speaks plain text ends") {
    mr::simulation world{{.seed = GENERATE(range(0U, 8U))}};
    const tls_identity known;
    auto [server, client] = test::connected(world, mr::tcp_listener{});
    const auto accepting = [&, &peer = server] { return mr::tls_stream::accept(known.server(), std::move(peer)); };
    SECTION("silent") {
        CHECK_THROWS_AS(world.block_on(mr::with_timeout(2s, accepting())), mr::timed_out);
        CHECK(world.block_on(test::read_all(client)).empty());
    }
    SECTION("silent past the limit") {
        const auto began = mr::now();
        CHECK(mentions(test::io_failure(world, accepting()), "within its time limit"));
        CHECK(mr::now() - began == 10s);
    }
    SECTION("leaves") {
        client.finish_writing();
        CHECK(mentions(test::io_failure(world, accepting()), "the peer closed"));
    }
    SECTION("plain text") {
        world.block_on(client.write_all("GET / HTTP/1.1\r\n\r\n"));
        CHECK(mentions(test::io_failure(world, accepting()), "does not seem to speak TLS"));
    }
}

TEST_CASE("a TLS read that is cancelled or loses a race takes nothing") {
    ON_EACH_BACKEND();
    const tls_identity known;
    const auto [server, client] = shake_hands(*context, known.server(), known.client());
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, test::read_all(*server))), mr::timed_out);
    context->block_on(test::write_and_finish(*client, "whole"));
    std::string into(3, ' ');
    test::lose_a_race(*context, server->read_some(test::bytes_of(into)));
    CHECK(context->block_on(test::read_all(*server)) == "whole");
}

TEST_CASE("a shielded TLS write that loses a race leaves the stream usable") {
    ON_EACH_BACKEND();
    const tls_identity known;
    const auto [server, client] = shake_hands(*context, known.server(), known.client());
    CHECK_FALSE(test::is_cancelled_by_lost_race(*context, mr::shield(client->write_all("one"))));
    context->block_on(test::write_and_finish(*client, "two"));
    CHECK(context->block_on(test::read_all(*server)) == "onetwo");
}

TEST_CASE("after a TLS write that stopped half-way, neither more bytes nor the closing alert follow") {
    ON_EACH_BACKEND();
    const tls_identity known;
    const auto [server, client] = shake_hands(*context, known.server(), known.client());
    const std::string flood(32 << 20, 'x');
    const auto writing = context->spawn(client->write_all(flood));
    std::string first = " ";
    context->block_on(server->read_some(test::bytes_of(first)));
    writing.cancel();
    CHECK_THROWS_AS(context->block_on(writing), mr::cancelled);
    CHECK(mentions(test::io_failure(*context, client->write_all("more")), "an earlier write was cancelled"));
    CHECK(mentions(test::io_failure(*context, client->finish_writing()), "an earlier write was cancelled"));
}

#ifdef __linux__
TEST_CASE("a TLS upload that has finished arrives whole, although its client never read the server's tickets") {
    const tls_identity known;
    const mr::tls_context keys = known.server();
    SSL_CTX_set_num_tickets(keys.native_handle(), 2);
    mr::context driven{{.threads = mr::caller_driven}};
    auto [server, client] = shake_hands(driven, keys, known.client());
    const std::string upload(400'000, 'x');
    const auto upload_and_leave = [&](mr::tls_stream to) -> mr::task<void> {
        const mr::tls_stream own = std::move(to);
        co_await test::write_and_finish(own, upload);
    };
    const auto uploading = driven.spawn(upload_and_leave(std::move(client).value()));
    test::settle(driven);
    CHECK_FALSE(uploading.done());
    SECTION("the server reads") {
        CHECK(driven.block_on(test::read_all(*server)).size() == upload.size());
        CHECK_NOTHROW(driven.block_on(uploading));
    }
    SECTION("the server leaves") {
        std::move(server).value();
        CHECK_THROWS_AS(driven.block_on(uploading), mr::io_error);
    }
}
#endif

TEST_CASE("a TLS 1.2 session with a client certificate can be resumed") {
    const tls_identity known;
    const mr::tls_context keys = known.server();
    const std::string pem = known.pem.path.string();
    SSL_CTX_load_verify_locations(keys.native_handle(), pem.c_str(), nullptr);
    SSL_CTX_set_verify(keys.native_handle(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    const mr::tls_context trust = known.client();
    SSL_CTX_set_max_proto_version(trust.native_handle(), TLS1_2_VERSION);
    SSL_CTX_use_certificate_chain_file(trust.native_handle(), pem.c_str());
    SSL_CTX_use_PrivateKey_file(trust.native_handle(), pem.c_str(), SSL_FILETYPE_PEM);
    std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)> session{nullptr, SSL_SESSION_free};
    for (const int resumed : {0, 1}) {
        const std::unique_ptr<SSL, decltype(&SSL_free)> client{SSL_new(trust.native_handle()), SSL_free};
        BIO* const incoming = BIO_new(BIO_s_mem());
        BIO* const outgoing = BIO_new(BIO_s_mem());
        SSL_set_bio(client.get(), incoming, outgoing);
        SSL_set_session(client.get(), session.get());
        mr::detail::tls_engine server{keys, std::nullopt};
        for (int flight = 0; flight != 3; ++flight) {
            SSL_connect(client.get());
            std::string bytes(BIO_ctrl_pending(outgoing), ' ');
            BIO_read(outgoing, bytes.data(), static_cast<int>(bytes.size()));
            hand_over(bytes, server);
            REQUIRE(server.shake_hands() != mr::detail::tls_engine::step::failed);
            bytes = server.take_output();
            BIO_write(incoming, bytes.data(), static_cast<int>(bytes.size()));
        }
        CHECK(SSL_session_reused(client.get()) == resumed);
        session.reset(SSL_get1_session(client.get()));
        SSL_shutdown(client.get());
    }
}

TEST_CASE("a TLS write never takes the reader's bytes, even amid a handshake message") {
    using step = mr::detail::tls_engine::step;
    const tls_identity known;
    const mr::tls_context keys = known.server();
    SSL_CTX_set_num_tickets(keys.native_handle(), 1);
    SSL_CTX_set_max_send_fragment(keys.native_handle(), 512);
    const auto pad_ticket = [](SSL* connection, void* /*unused*/) {
        const std::string padding(2000, 'x');
        return SSL_SESSION_set1_ticket_appdata(SSL_get_session(connection), padding.data(), padding.size());
    };
    SSL_CTX_set_session_ticket_cb(keys.native_handle(), pad_ticket, nullptr, nullptr);
    mr::detail::tls_engine server{keys, std::nullopt};
    mr::detail::tls_engine client{known.client(), "localhost"};
    client.shake_hands();
    hand_over(client.take_output(), server);
    server.shake_hands();
    hand_over(server.take_output(), client);
    REQUIRE(client.shake_hands() == step::done);
    hand_over(client.take_output(), server);
    REQUIRE(server.shake_hands() == step::done);

    const std::string ticket = server.take_output();
    hand_over(ticket.substr(0, 1000), client);
    std::string text = "text";
    std::size_t count = 0;
    REQUIRE(client.decrypt(test::bytes_of(text), count) == step::needs_input);
    hand_over(ticket.substr(1000), client);
    CHECK(client.encrypt(test::bytes_of(text)) == step::failed);
    CHECK(client.input.held().size() == ticket.size() - 1000);
}
#else
TEST_CASE("a build without OpenSSL says so") {
    CHECK(mentions(test::message_of<mr::io_error>([] { mr::tls_context::client(); }), "no OpenSSL"));
}
#endif
