// Bulk data over one TLS connection, beside Asio's ssl::stream. Both ends run in the contender.

#include "../tests/io/certificate.hpp"
#include "contender.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <unistd.h>

#include <thread>

namespace bench {
namespace {

namespace asio = boost::asio;

constexpr std::size_t tls_piece_bytes = std::size_t{256} * 1024;
constexpr std::size_t tls_total_bytes = tls_piece_bytes * 1024;

struct scratch_certificate {
    scratch_certificate() { test::write_certificate(path); }
    ~scratch_certificate() { unlink(path.c_str()); }

    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("millrace-" + std::to_string(getpid()) + ".pem");
};

mr::task<std::size_t> move_pieces(const mr::tls_stream& end, bool sends) {
    std::vector<std::byte> piece(tls_piece_bytes);
    std::size_t done = 0;
    while (done < tls_total_bytes) {
        std::size_t count = piece.size();
        if (sends) {
            co_await end.write_all(piece);
        } else {
            count = co_await end.read_some(piece);
        }
        done += count;
    }
    co_return done;
}

measurement tls_throughput(const arguments& request) {
    const scratch_certificate pem;
    mr::context& context = request.context();
    const mr::tcp_listener listener;
    auto plain =
        context.block_on(mr::when_all(listener.accept(), mr::tcp_stream::connect("127.0.0.1", listener.port())));
    const auto ends = context.block_on(mr::when_all(
        mr::tls_stream::accept(mr::tls_context::server(pem.path, pem.path), std::move(std::get<0>(plain))),
        mr::tls_stream::connect(mr::tls_context::client(pem.path), std::move(std::get<1>(plain)), "localhost")));
    return timed([&] {
        return std::get<0>(context.block_on(
            mr::when_all(move_pieces(std::get<0>(ends), false), move_pieces(std::get<1>(ends), true))));
    });
}

using asio_tls = asio::ssl::stream<asio::ip::tcp::socket>;

asio::awaitable<void> move_pieces_asio(asio_tls& end, bool sends, std::size_t& done) {
    std::vector<std::byte> piece(tls_piece_bytes);
    while (done < tls_total_bytes) {
        std::size_t count = piece.size();
        if (sends) {
            co_await asio::async_write(end, asio::buffer(piece), asio::use_awaitable);
        } else {
            count = co_await end.async_read_some(asio::buffer(piece), asio::use_awaitable);
        }
        done += count;
    }
}

// Each end has an io_context and a thread of its own, which is Asio's fastest setting.
measurement tls_throughput_asio(const arguments& request) {
    const scratch_certificate pem;
    asio::ssl::context keys{asio::ssl::context::tls};
    keys.use_certificate_chain_file(pem.path);
    keys.use_private_key_file(pem.path, asio::ssl::context::pem);
    asio::io_context first{1};
    asio::io_context second{1};
    asio_tls server{first, keys};
    asio_tls client{request.number("threads") > 1 ? second : first, keys};
    asio::ip::tcp::acceptor acceptor{first, {asio::ip::address_v4::loopback(), 0}};
    client.next_layer().connect(acceptor.local_endpoint());
    acceptor.accept(server.next_layer());
    client.next_layer().set_option(asio::ip::tcp::no_delay{true});
    {
        const std::jthread other{[&] { server.handshake(asio_tls::server); }};
        client.handshake(asio_tls::client);
    }
    std::size_t sent = 0;
    std::size_t received = 0;
    asio::co_spawn(server.get_executor(), move_pieces_asio(server, false, received), asio::detached);
    asio::co_spawn(client.get_executor(), move_pieces_asio(client, true, sent), asio::detached);
    return timed([&] {
        const std::jthread other{[&] { second.run(); }};
        first.run();
        return received;
    });
}

void add_tls_contenders(registry& all) {
    all["tls"] = tls_throughput;
    all["tls_asio"] = tls_throughput_asio;
}

const registration tls_contenders{add_tls_contenders};

} // namespace
} // namespace bench
