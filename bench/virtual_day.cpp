// How long a simulation takes for a day in which a client asks a flaky server once a second.

#include "contender.hpp"

namespace bench {
namespace {

constexpr std::uint16_t flaky_port = 7000;

mr::task<void> answer_pings(mr::tcp_stream peer) {
    mr::buffered_reader input{peer};
    while (const std::optional<std::string_view> line = co_await input.read_line()) co_await peer.write_all("pong\n");
}

mr::task<void> ping_once() {
    const mr::tcp_stream server = co_await mr::tcp_stream::connect("127.0.0.1", flaky_port);
    co_await server.write_all("ping\n");
    mr::buffered_reader input{server};
    co_await input.read_exactly(5);
}

mr::task<std::size_t> ping_for_a_day(const mr::simulation& world) {
    std::size_t answers = 0;
    while (world.elapsed() < std::chrono::days{1}) {
        const mr::result<void> outcome = co_await mr::as_result(mr::with_timeout(std::chrono::seconds{5}, ping_once()));
        answers += outcome ? 1 : 0;
        co_await mr::sleep_for(std::chrono::seconds{1});
    }
    co_return answers;
}

measurement virtual_day(const arguments& /*request*/) {
    return timed([] {
        mr::simulation world{{.latency = std::chrono::milliseconds{20}, .reset_chance = 0.1}};
        world.on_unhandled_error([](const std::exception_ptr& /*a reset*/) {});
        world.spawn(mr::serve(mr::tcp_listener{"127.0.0.1", flaky_port}, answer_pings));
        return world.block_on(ping_for_a_day(world));
    });
}

void add_virtual_day(registry& all) { all["virtual_day"] = virtual_day; }

const registration virtual_day_contenders{add_virtual_day};

} // namespace
} // namespace bench
