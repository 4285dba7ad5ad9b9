// I/O beside bare liburing and Asio's own coroutines, and the lateness of timers under load.

#include "contender.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>
#include <liburing.h>
#include <unistd.h>

#include <deque>
#include <numeric>
#include <thread>

namespace bench {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr std::size_t depth = 64;
constexpr std::size_t reads_each = 1000;
constexpr std::size_t round_trips = 1000;

struct alignas(4096) page : std::array<std::byte, 4096> {};
using message = std::array<std::byte, 64>;

std::uint64_t random_offset(std::uint64_t turn, std::uint64_t file_bytes) {
    return (turn * 0x9E3779B97F4A7C15 >> 20U) % (file_bytes / sizeof(page)) * sizeof(page);
}

template <class Make>
mr::task<std::size_t> sum_of(std::size_t count, Make make) {
    std::vector<mr::task<std::size_t>> parts;
    parts.reserve(count);
    for (std::size_t index = 0; index < count; ++index) parts.push_back(make(index));
    const auto sums = co_await mr::when_all(std::move(parts));
    co_return std::accumulate(sums.begin(), sums.end(), std::size_t{0});
}

mr::task<std::size_t> direct_reads(std::string path) {
    const auto file = co_await mr::file::open(path, {.direct = true});
    const std::uint64_t size = co_await file.size();
    std::vector<page> pages(depth);
    co_return co_await sum_of(depth, [&](std::size_t slot) -> mr::task<std::size_t> {
        std::size_t sum = 0;
        for (std::size_t turn = slot; turn < depth * reads_each; turn += depth) {
            co_await file.read_at(random_offset(turn, size), pages[slot]);
            sum += static_cast<std::size_t>(pages[slot][0]);
        }
        co_return sum;
    });
}

std::size_t direct_reads_liburing(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_DIRECT);
    io_uring ring{};
    if (file < 0 || io_uring_queue_init(depth, &ring, 0) != 0)
        throw std::runtime_error{"no direct reads or no io_uring"};
    const std::uint64_t size = std::filesystem::file_size(path);
    std::vector<page> pages(depth);
    std::size_t started = 0;
    const auto start = [&](page* into) {
        io_uring_sqe* entry = io_uring_get_sqe(&ring);
        io_uring_prep_read(entry, file, into, sizeof(page), random_offset(started++, size));
        io_uring_sqe_set_data(entry, into);
    };
    for (page& each : pages) start(&each);
    std::size_t sum = 0;
    for (std::size_t done = 0; done < depth * reads_each;) {
        io_uring_submit_and_wait(&ring, 1);
        for (io_uring_cqe* ended = nullptr; io_uring_peek_cqe(&ring, &ended) == 0; ++done) {
            auto* into = static_cast<page*>(io_uring_cqe_get_data(ended));
            io_uring_cqe_seen(&ring, ended);
            sum += static_cast<std::size_t>(into->front());
            if (started < depth * reads_each) start(into);
        }
    }
    io_uring_queue_exit(&ring);
    close(file);
    return sum;
}

// Both ends of each connection run in the contender. Each sends back what it receives.
mr::task<std::size_t> bounce(const mr::tcp_stream& end, bool serves) {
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
    mr::context& context = request.context();
    const mr::tcp_listener listener;
    std::vector<mr::tcp_stream> ends;
    while (ends.size() < 2 * depth) {
        ends.push_back(context.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port())));
        ends.push_back(context.block_on(listener.accept()));
    }
    return timed([&] {
        return context.block_on(sum_of(ends.size(), [&](std::size_t at) { return bounce(ends[at], at % 2 == 0); }));
    });
}

asio::awaitable<void> bounce_asio(asio::ip::tcp::socket& end, bool serves, std::atomic<std::size_t>& total) {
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
    const std::size_t threads = request.number("threads");
    std::deque<asio::io_context> loops;
    while (loops.size() < (request.has("sharded") ? threads : 1))
        loops.emplace_back(request.has("sharded") ? 1 : static_cast<int>(threads));
    asio::ip::tcp::acceptor acceptor{loops[0], {asio::ip::address_v4::loopback(), 0}};
    std::deque<asio::ip::tcp::socket> ends;
    std::atomic<std::size_t> total{0};
    for (std::size_t at = 0; at < 2 * depth; ++at) {
        auto& end = ends.emplace_back(loops[at / 2 % loops.size()]);
        at % 2 == 0 ? end.connect(acceptor.local_endpoint()) : acceptor.accept(end);
        end.set_option(asio::ip::tcp::no_delay{true});
        asio::co_spawn(end.get_executor(), bounce_asio(end, at % 2 == 0, total), asio::detached);
    }
    return timed([&] {
        std::vector<std::jthread> runners(threads);
        for (std::size_t at = 0; at < threads; ++at)
            runners[at] = std::jthread{[&, at] { loops[at % loops.size()].run(); }};
        runners.clear();
        return total.load();
    });
}

mr::task<double> timer_lateness(std::string path) {
    const auto load = [&]() -> mr::task<void> {
        for (;;) co_await mr::read_table(path);
    };
    const auto loading = mr::spawn(load());
    std::vector<std::chrono::duration<double>> late(1000);
    for (auto& each : late) {
        const auto due = std::chrono::steady_clock::now() + 1ms;
        co_await mr::sleep_for(1ms);
        each = std::chrono::steady_clock::now() - due;
    }
    loading.cancel();
    try {
        co_await loading;
    } catch (const mr::cancelled&) { // NOLINT(bugprone-empty-catch): the end that was asked for
    }
    co_return percentile_99(late);
}

} // namespace

void add_io_contenders(registry& all) {
    all["direct"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(direct_reads(request.text("file"))); });
    };
    all["direct_liburing"] = [](const arguments& request) {
        return timed([&] { return direct_reads_liburing(request.text("file")); });
    };
    all["echo"] = echo;
    all["echo_asio"] = echo_asio;
    all["timer"] = [](const arguments& request) {
        return measurement{request.context().block_on(timer_lateness(request.text("file"))), {}, {}};
    };
}

const registration io_contenders{add_io_contenders};

} // namespace bench
