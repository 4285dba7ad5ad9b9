// A Boost.Beast service that answers an uploaded table with its column statistics:
//
//     http_service [PORT [ADDRESS [STALL_SECONDS]]]
//     curl --data-binary @trips.csv http://127.0.0.1:8080
//
// Asio owns the sockets, on one thread. Millrace's workers parse, and pull the body as they need it,
// so an upload of any size takes bounded memory. A `Schema` header gives column types.

#include "json.hpp"
#include "statistics.hpp"

#include <millrace/io/asio.hpp>
#include <millrace/millrace.hpp>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <iostream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace mr = millrace;
using asio::ip::tcp;
using mr::cli::statistics;

constexpr int receive_bytes = 64 * 1024;

class connection {
public:
    connection(tcp::socket socket, std::chrono::milliseconds stall) : stream_{std::move(socket)}, stall_{stall} {
        request_.body_limit(mr::unlimited);
        buffer_.reserve(receive_bytes); // Beast reads no more at a time than this has room for.
    }

    asio::awaitable<void> serve(mr::context& workers) {
        stream_.expires_after(stall_);
        co_await http::async_read_header(stream_, buffer_, request_, asio::use_awaitable);
        if (request_.get()[http::field::expect] == "100-continue") {
            const http::response<http::string_body> go_on{http::status::continue_, 11};
            co_await http::async_write(stream_, go_on, asio::use_awaitable);
        }
        stream_.expires_never();

        http::response<http::string_body> response{http::status::ok, 11};
        try {
            response.body() = co_await mr::async_spawn(workers, summarise(), asio::use_awaitable);
        } catch (const mr::parse_error& fault) {
            refuse(response, http::status::bad_request, fault, ",\"line\":" + std::to_string(fault.line()));
        } catch (const mr::timed_out& fault) {
            refuse(response, http::status::request_timeout, fault, "");
        } catch (const mr::error& fault) {
            refuse(response, http::status::bad_request, fault, "");
        }
        response.body() += '\n';
        response.set(http::field::content_type, "application/json");
        response.keep_alive(false);
        response.prepare_payload();
        stream_.expires_after(stall_);
        co_await http::async_write(stream_, response, asio::use_awaitable);

        // Closing on unread bytes would reset the connection, and the client could lose the answer.
        stream_.socket().shutdown(tcp::socket::shutdown_send);
        for (buffer_.clear();;)
            co_await stream_.async_read_some(buffer_.prepare(buffer_.capacity()), asio::use_awaitable);
    }

private:
    /// A client that disconnects or stalls makes this throw, which ends the parse.
    struct body_reader {
        connection* from;

        [[nodiscard]] mr::task<std::size_t> read_some(std::span<std::byte> into) const {
            http::buffer_body::value_type& body = from->request_.get().body();
            body.data = into.data();
            body.size = into.size();
            while (body.size == into.size() && !from->request_.is_done())
                co_await mr::with_timeout(from->stall_, from->read_more());
            co_return into.size() - body.size;
        }
    };

    mr::task<void> read_more() {
        try {
            co_await http::async_read_some(stream_.socket(), buffer_, request_, mr::use_task{stream_});
        } catch (const mr::io_error& failure) {
            if (failure.code() != std::error_code{make_error_code(http::error::need_buffer)}) throw;
        }
    }

    mr::task<std::string> summarise() {
        mr::table_options options;
        options.schema = mr::schema::from_string(request_.get()["Schema"]);
        options.memory_bytes = std::size_t{16} << 20U;
        options.max_columns = 10'000;
        options.max_inflated_bytes = std::uint64_t{64} << 30U;
        const statistics none;
        const auto count = [](statistics& part, const mr::batch& rows) { part.add(rows); };
        const auto merge = [](statistics& total, statistics&& part) { total.add(std::move(part)); };
        const statistics all =
            co_await mr::fold<mr::batch>(mr::source::stream(body_reader{this}), none, count, merge, options);
        co_return all.to_json();
    }

    static void refuse(http::response<http::string_body>& response, http::status status, const mr::error& cause,
                       const std::string& more) {
        response.result(status);
        response.body() = "{\"error\":";
        mr::cli::append_json_string(response.body(), cause.what());
        response.body() += more + '}';
    }

    boost::beast::tcp_stream stream_;
    std::chrono::milliseconds stall_;
    boost::beast::flat_buffer buffer_;
    http::request_parser<http::buffer_body> request_;
};

asio::awaitable<void> serve(tcp::socket socket, mr::context& workers, std::chrono::milliseconds stall) {
    connection client{std::move(socket), stall};
    co_await client.serve(workers);
}

asio::awaitable<void> accept_all(tcp::acceptor& acceptor, mr::context& workers, std::chrono::milliseconds stall) {
    while (acceptor.is_open()) {
        auto [failure, socket] = co_await acceptor.async_accept(asio::as_tuple(asio::use_awaitable));
        if (!failure) {
            asio::co_spawn(acceptor.get_executor(), serve(std::move(socket), workers, stall), asio::detached);
        } else { // Perhaps out of descriptors.
            asio::steady_timer pause{acceptor.get_executor(), std::chrono::milliseconds{50}};
            co_await pause.async_wait(asio::use_awaitable);
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    const auto port = mr::parse_as<std::uint16_t>(argc > 1 ? argv[1] : "8080");
    const auto stall_seconds = mr::parse_as<std::uint16_t>(argc > 3 ? argv[3] : "30");
    if (!port || !stall_seconds) throw mr::usage_error{"usage: http_service [PORT [ADDRESS [STALL_SECONDS]]]"};

#ifdef __GLIBC__
    // Or malloc would keep the receive buffers of the largest burst of connections for good.
    mallopt(M_MMAP_THRESHOLD, receive_bytes);
#endif
    asio::io_context sockets{1};
    mr::context workers; // Declared second, so that its tasks end before the io_context goes.
    tcp::acceptor acceptor{sockets, {asio::ip::make_address(argc > 2 ? argv[2] : "127.0.0.1"), *port}};

    // The first signal lets running uploads finish. A second one has its default effect.
    asio::signal_set signals{sockets, SIGINT, SIGTERM};
    signals.async_wait([&](boost::system::error_code /*none*/, int /*signal*/) {
        acceptor.close();
        signals.clear();
    });
    asio::co_spawn(sockets, accept_all(acceptor, workers, std::chrono::seconds{*stall_seconds}), asio::detached);
    std::cout << "listening on " << acceptor.local_endpoint() << '\n' << std::flush;
    sockets.run();
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
