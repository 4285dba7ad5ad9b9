// Sockets beside Asio's own coroutines, and what an idle connection costs.

#include "contender.hpp"
#include "sum_of.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <malloc.h>

#include <deque>
#include <thread>

namespace bench {
namespace {

namespace asio = boost::asio;

using message = std::array<std::byte, 64>;

std::size_t round_trips_of(const arguments& request) {
    allow_all_descriptors();
    return 64'000 / request.number("connections");
}

// Both ends of each connection run in the contender. Each sends back what it receives.
mr::task<std::size_t> bounce(const mr::tcp_stream& end, bool serves, std::size_t round_trips) {
    message bytes{};
    std::size_t received = 0;
    if (serves) co_await end.write_all(bytes);
    while (received < round_trips * bytes.size()) {
        const std::size_t count = co_await end.read_some(bytes);
        received += count;
        co_await end.write_all(std::span{bytes}.first(count));
    }
    co_return received;
}

measurement echo(const arguments& request) {
    const std::size_t round_trips = round_trips_of(request);
    mr::context& context = request.context();
    const mr::tcp_listener listener;
    std::vector<mr::tcp_stream> ends;
    while (ends.size() < 2 * request.number("connections")) {
        ends.push_back(context.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port())));
        ends.push_back(context.block_on(listener.accept()));
    }
    return timed([&] {
        return context.block_on(
            sum_of(ends.size(), [&](std::size_t at) { return bounce(ends[at], at % 2 == 0, round_trips); }));
    });
}

asio::awaitable<void> bounce_asio(asio::ip::tcp::socket& end, bool serves, std::size_t round_trips,
                                  std::atomic<std::size_t>& total) {
    message bytes{};
    std::size_t received = 0;
    if (serves) co_await asio::async_write(end, asio::buffer(bytes), asio::use_awaitable);
    while (received < round_trips * bytes.size()) {
        const std::size_t count = co_await end.async_read_some(asio::buffer(bytes), asio::use_awaitable);
        received += count;
        co_await asio::async_write(end, asio::buffer(bytes, count), asio::use_awaitable);
    }
    total += received;
}

measurement echo_asio(const arguments& request) {
    const std::size_t round_trips = round_trips_of(request);
    const std::size_t threads = request.number("threads");
    std::deque<asio::io_context> loops;
    while (loops.size() < (request.has("sharded") ? threads : 1))
        loops.emplace_back(request.has("sharded") ? 1 : static_cast<int>(threads));
    asio::ip::tcp::acceptor acceptor{loops[0], {asio::ip::address_v4::loopback(), 0}};
    std::deque<asio::ip::tcp::socket> ends;
    std::atomic<std::size_t> total{0};
    for (std::size_t at = 0; at < 2 * request.number("connections"); ++at) {
        auto& end = ends.emplace_back(loops[at / 2 % loops.size()]);
        at % 2 == 0 ? end.connect(acceptor.local_endpoint()) : acceptor.accept(end);
        end.set_option(asio::ip::tcp::no_delay{true});
        asio::co_spawn(end.get_executor(), bounce_asio(end, at % 2 == 0, round_trips, total), asio::detached);
    }
    return timed([&] {
        std::vector<std::jthread> runners(threads);
        for (std::size_t at = 0; at < threads; ++at)
            runners[at] = std::jthread{[&, at] { loops[at % loops.size()].run(); }};
        runners.clear();
        return total.load();
    });
}

/// The heap that a server holds for each client that has had an answer, and is awaited under a timeout.
measurement idle_connection(const arguments& request) {
    constexpr std::size_t count = 2000;
    allow_all_descriptors();
    mr::context& context = request.context();
    const mr::tcp_listener listener;
    std::vector<mr::tcp_stream> clients;
    while (clients.size() < count) {
        clients.push_back(context.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port())));
        context.block_on(clients.back().write_all("x\n"));
    }
    const auto answer_lines = [](mr::tcp_stream peer) -> mr::task<void> {
        mr::buffered_reader input{peer};
        while (const auto line = co_await mr::with_timeout(std::chrono::hours{1}, input.read_line()))
            co_await peer.write_all(*line);
    };
    const std::size_t before = mallinfo2().uordblks;
    const auto serving = context.spawn(mr::serve(listener, answer_lines, {.drain = {}}));
    message bytes{};
    for (const mr::tcp_stream& client : clients) context.block_on(client.read_some(bytes));
    const double kilobytes = static_cast<double>(mallinfo2().uordblks - before) / count / 1000;
    serving.cancel();
    static_cast<void>(context.block_on(mr::as_result(serving)));
    return {kilobytes, {}, {}};
}

void add_network_contenders(registry& all) {
    all["echo"] = echo;
    all["echo_asio"] = echo_asio;
    all["idle_connection"] = idle_connection;
}

const registration network_contenders{add_network_contenders};

} // namespace
} // namespace bench
