// The work of waits.cpp on Asio's coroutines. Each io_context has one thread, which is where Asio is fastest.

#include "waits.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/experimental/channel.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <deque>
#include <thread>

namespace bench {
namespace {

namespace asio = boost::asio;
using asio::experimental::awaitable_operators::operator||;
using asio_channel = asio::experimental::channel<void(boost::system::error_code, std::size_t)>;

asio::awaitable<void> send_ones_asio(asio_channel& into, std::size_t count) {
    for (std::size_t turn = 0; turn != count; ++turn) co_await into.async_send({}, 1U, asio::use_awaitable);
}

asio::awaitable<void> sum_received_asio(asio_channel& from, std::size_t count, bool under_timeout, std::size_t& sum) {
    asio::steady_timer limit{from.get_executor()};
    for (std::size_t turn = 0; turn != count; ++turn) {
        if (under_timeout) {
            limit.expires_after(distant_timeout);
            sum += std::get<0>(
                co_await (from.async_receive(asio::use_awaitable) || limit.async_wait(asio::use_awaitable)));
        } else {
            sum += co_await from.async_receive(asio::use_awaitable);
        }
    }
}

std::size_t pass_values_asio(const arguments& request) {
    asio::io_context loop{1};
    asio_channel values{loop, request.number("capacity")};
    const std::size_t count = request.number("count") / request.number("sides");
    std::size_t sum = 0;
    for (std::size_t side = 0; side != request.number("sides"); ++side) {
        co_spawn(loop, send_ones_asio(values, count), asio::detached);
        co_spawn(loop, sum_received_asio(values, count, request.has("timeouts"), sum), asio::detached);
    }
    loop.run();
    return sum;
}

asio::awaitable<void> take_naps_asio(std::size_t& sum) {
    asio::steady_timer timer{co_await asio::this_coro::executor};
    for (std::size_t turn = 0; turn != naps_each; ++turn, ++sum) {
        timer.expires_after(nap_length);
        co_await timer.async_wait(asio::use_awaitable);
    }
}

std::size_t run_sleepers_asio(const arguments& request) {
    asio::io_context loop{1};
    std::size_t sum = 0;
    for (std::size_t left = request.number("count") / naps_each; left != 0; --left)
        co_spawn(loop, take_naps_asio(sum), asio::detached);
    loop.run();
    return sum;
}

asio::awaitable<void> exchange_lines_asio(asio::ip::tcp::socket& end, bool asks, std::size_t round_trips,
                                          std::atomic<std::size_t>& total) {
    asio::steady_timer limit{end.get_executor()};
    const auto in_time = [&](asio::awaitable<std::size_t> work) {
        limit.expires_after(distant_timeout);
        return std::move(work) || limit.async_wait(asio::use_awaitable);
    };
    const auto write = [&] { return in_time(async_write(end, asio::buffer(protocol_line), asio::use_awaitable)); };
    std::string input;
    std::size_t bytes = 0;
    for (std::size_t turn = 0; turn != round_trips; ++turn) {
        if (asks) co_await write();
        const auto read =
            co_await in_time(async_read_until(end, asio::dynamic_buffer(input), '\n', asio::use_awaitable));
        input.erase(0, std::get<0>(read));
        bytes += std::get<0>(read) - 1;
        if (!asks) co_await write();
    }
    total += bytes;
}

measurement line_protocol_asio(const arguments& request) {
    allow_all_descriptors();
    const std::size_t connections = request.number("connections");
    std::deque<asio::io_context> loops;
    while (loops.size() < request.number("threads")) loops.emplace_back(1);
    asio::ip::tcp::acceptor acceptor{loops[0], {asio::ip::address_v4::loopback(), 0}};
    std::deque<asio::ip::tcp::socket> ends;
    std::atomic<std::size_t> total{0};
    for (std::size_t at = 0; at < 2 * connections; ++at) {
        auto& end = ends.emplace_back(loops[at / 2 % loops.size()]);
        at % 2 == 0 ? end.connect(acceptor.local_endpoint()) : acceptor.accept(end);
        end.set_option(asio::ip::tcp::no_delay{true});
        co_spawn(end.get_executor(),
                 exchange_lines_asio(end, at % 2 == 0, request.number("count") / connections, total), asio::detached);
    }
    return timed_for_each(request, [&] {
        std::vector<std::jthread> runners;
        runners.reserve(loops.size());
        for (asio::io_context& loop : loops) runners.emplace_back([&loop] { loop.run(); });
        runners.clear();
        return total.load();
    });
}

void add_asio_wait_contenders(registry& all) {
    all["channel_asio"] = [](const arguments& request) {
        return timed_for_each(request, [&] { return pass_values_asio(request); });
    };
    all["sleepers_asio"] = [](const arguments& request) {
        return timed_for_each(request, [&] { return run_sleepers_asio(request); });
    };
    all["line_protocol_asio"] = line_protocol_asio;
}

const registration asio_wait_contenders{add_asio_wait_contenders};

} // namespace
} // namespace bench
