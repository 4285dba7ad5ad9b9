// One end of a TLS connection, for the tests against other implementations.
//
//     tls-peer server CERTIFICATE KEY      prints its port, and answers one HTTP request with its body
//     tls-peer client AUTHORITIES HOST PORT    connects to 127.0.0.1, sends standard input, and prints the answer

#include "io/streams.hpp"

#include <iostream>

namespace {

mr::task<void> return_one_body(mr::tls_context keys) {
    const mr::tcp_listener listener;
    std::cout << listener.port() << '\n' << std::flush;
    mr::tcp_stream peer = co_await listener.accept();
    const mr::tls_stream secure = co_await mr::tls_stream::accept(keys, std::move(peer));
    mr::buffered_reader input{secure};
    const std::optional<std::string_view> header = co_await input.read_until("\r\n\r\n");
    constexpr std::string_view key = "Content-Length: ";
    const std::size_t size = std::stoul(std::string{header.value().substr(header->find(key) + key.size())});
    const std::string_view body = co_await input.read_exactly(size);
    const std::string reply = "HTTP/1.0 200 OK\r\n\r\n" + std::string{body};
    co_await test::write_and_finish(secure, reply);
}

mr::task<void> send_standard_input(mr::tls_context trust, std::string host, std::uint16_t port) {
    const std::string text = co_await mr::read_file("/dev/stdin");
    mr::tcp_stream peer = co_await mr::tcp_stream::connect("127.0.0.1", port);
    const mr::tls_stream secure = co_await mr::tls_stream::connect(trust, std::move(peer), host);
    co_await secure.write_all(text);
    const std::string answer = co_await test::read_all(secure);
    co_await secure.finish_writing();
    std::cout << answer;
}

} // namespace

int main(int argc, char** argv) try {
    mr::context context{{.threads = 2}};
    if (argc == 4) {
        context.block_on(return_one_body(mr::tls_context::server(argv[2], argv[3])));
    } else {
        const std::uint16_t port = mr::parse_as<std::uint16_t>(argv[4]).value();
        context.block_on(send_standard_input(mr::tls_context::client(argv[2]), argv[3], port));
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
