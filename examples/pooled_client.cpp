// Sends requests to a server that answers each line with a line:   pooled_client PORT RATE TIMEOUT_SECONDS REQUEST...
// It keeps at most four connections, starts at most RATE attempts a second, and tries each request three times within
// its timeout. It prints the answers in the order of the requests.

#include <millrace/millrace.hpp>

#include <iostream>

namespace mr = millrace;
using namespace std::chrono_literals;

class client {
public:
    client(std::uint16_t port, double rate) : port_{port}, pace_{1s / rate} {}

    mr::task<std::string> ask(std::string request) {
        for (auto pause = 20ms;; pause *= 2) {
            try {
                co_return co_await attempt(request + '\n');
            } catch (const mr::io_error&) {
                if (pause == 80ms) throw;
            }
            co_await mr::sleep_for(pause);
        }
    }

private:
    /// A connection goes back to the pool only after a whole answer, so a late answer never reaches another request.
    mr::task<std::string> attempt(std::string line) {
        const auto seat = co_await seats_.permit();
        co_await pace_.next();
        std::optional<mr::tcp_stream> server = idle_.try_receive();
        if (!server) server = co_await mr::tcp_stream::connect("127.0.0.1", port_);
        co_await server->write_all(line);
        mr::buffered_reader input{*server};
        const std::optional<std::string_view> answer = co_await input.read_line();
        if (!answer) throw mr::io_error{make_error_code(std::errc::connection_reset), {}, "the server hung up"};
        std::string text{*answer};
        static_cast<void>(idle_.try_send(std::move(*server)));
        co_return text;
    }

    std::uint16_t port_;
    mr::ticker pace_;
    mr::async_semaphore seats_{4};
    mr::channel<mr::tcp_stream> idle_{4};
};

int main(int argc, char** argv) try {
    if (argc < 4) throw mr::usage_error{"usage: pooled_client PORT RATE TIMEOUT_SECONDS REQUEST..."};
    mr::context context;
    client pool{mr::parse_as<std::uint16_t>(argv[1]).value(), mr::parse_as<double>(argv[2]).value()};
    const std::chrono::duration<double> timeout{mr::parse_as<double>(argv[3]).value()};
    std::vector<mr::task<mr::result<std::string>>> requests;
    for (int at = 4; at != argc; ++at) requests.push_back(mr::as_result(mr::with_timeout(timeout, pool.ask(argv[at]))));
    int status = 0;
    for (const mr::result<std::string>& answer : context.block_on(mr::when_all(std::move(requests)))) {
        try {
            std::cout << answer.value() << '\n';
        } catch (const mr::error& failure) {
            std::cout << "failed: " << failure.what() << '\n';
            status = 1;
        }
    }
    return status;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
