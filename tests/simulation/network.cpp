// The network of a simulation.

#include "io/streams.hpp"

#include <set>

using test::mentions;

namespace {

mr::task<void> echo_each_line(mr::tcp_stream peer) {
    mr::buffered_reader input{peer};
    while (const std::optional<std::string_view> line = co_await input.read_line()) {
        const std::string reply = std::string{*line} + '\n';
        co_await peer.write_all(reply);
    }
}

mr::task<std::string> ask_echo(std::uint16_t port) {
    const mr::tcp_stream server = co_await mr::tcp_stream::connect("echo.test", port);
    co_await server.write_all("ping\n");
    mr::buffered_reader input{server};
    const std::optional<std::string_view> reply = co_await input.read_line();
    co_return std::string{reply.value_or("")};
}

std::size_t thread_total() {
#ifdef __linux__
    return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
#else
    return 0;
#endif
}

} // namespace

TEST_CASE("megabytes cross a simulated connection both ways, whole and in order") {
    const std::string text = test::repeat(test::random{2}.digits(9973), 300);
    mr::simulate(5, [&](mr::simulation& world) {
        const auto [server, client] = test::connected(world, mr::tcp_listener{});
        const auto [a, b, first, second] =
            world.block_on(mr::when_all(test::write_and_finish(server, text), test::write_and_finish(client, text),
                                        test::read_all(server), test::read_all(client)));
        REQUIRE((first == text && second == text));
    });
}

TEST_CASE("a round trip takes between once and twice the latency") {
    std::set<std::chrono::nanoseconds> times;
    mr::simulate(50, {.latency = 40ms}, [&](mr::simulation& world) {
        test::connected(world, mr::tcp_listener{});
        times.insert(world.elapsed());
    });
    CHECK(*times.begin() >= 40ms);
    CHECK(*times.rbegin() <= 80ms);
    CHECK(times.size() == 50);
}

TEST_CASE("a partition holds connections and bytes back until it is healed") {
    mr::simulate(20, [](mr::simulation& world) {
        const mr::tcp_listener listener{"0.0.0.0", 7000};
        const auto [server, client] = test::connected(world, listener);
        world.partition(7000);
        world.block_on(client.write_all("one "));
        const auto reading = world.spawn(test::read_all(server));
        const auto connecting = world.spawn(mr::tcp_stream::connect("127.0.0.1", 7000));
        world.block_on(mr::sleep_for(1h));
        world.block_on(test::write_and_finish(client, "two"));
        REQUIRE_FALSE((reading.done() || connecting.done()));
        world.heal(7000);
        REQUIRE(world.block_on(reading) == "one two");
        REQUIRE(world.block_on(connecting).peer().port == 7000);
    });
}

TEST_CASE("simulated sockets fail as real ones do") {
    mr::simulation world;
    const mr::tcp_listener listener;
    CHECK(mentions(test::io_failure(world, mr::tcp_stream::connect("127.0.0.1", 9)), "cannot connect"));
    CHECK_THROWS_AS(mr::tcp_listener("127.0.0.1", listener.port()), mr::io_error);
    auto [server, client] = test::connected(world, listener);
    CHECK(client.peer() == mr::endpoint{"127.0.0.1", listener.port()});
    const std::string flood(4 << 20, 'x');
    CHECK_THROWS_AS(world.block_on(mr::with_timeout(1h, client.write_all(flood))), mr::timed_out);
    std::optional<mr::tcp_stream>{std::move(server)}.reset();
    CHECK(mentions(test::io_failure(world, test::read_all(client)), "cannot read"));
    mr::context real{{.threads = mr::caller_driven}};
    CHECK_THROWS_AS(real.block_on(listener.accept()), mr::usage_error);
}

TEST_CASE("a reset reaches both ends, and neither sees a clean end") {
    mr::simulation world{{.reset_chance = 1}};
    const auto [server, client] = test::connected(world, mr::tcp_listener{});
    world.block_on(test::write_and_finish(client, "lost"));
    CHECK_THROWS_AS(world.block_on(test::read_all(server)), mr::io_error);
    CHECK_THROWS_AS(world.block_on(test::read_all(client)), mr::io_error);
}

TEST_CASE("a simulated Unix socket makes no file") {
    mr::simulation world;
    const std::filesystem::path name = "no-such-folder/admin.sock";
    const mr::unix_listener listener{name};
    const auto [server, client] = world.block_on(mr::when_all(listener.accept(), mr::unix_stream::connect(name)));
    world.block_on(test::write_and_finish(client, "status"));
    CHECK(world.block_on(test::read_all(server)) == "status");
}

TEST_CASE("simulated datagrams are reordered, and lost in a partition") {
    std::set<std::string> orders;
    mr::simulate(20, [&](mr::simulation& world) {
        const mr::udp_socket sender;
        const mr::udp_socket receiver;
        const mr::endpoint to{"localhost", receiver.port()};
        world.partition(receiver.port());
        world.block_on(sender.send_to("x", to));
        world.heal(receiver.port());
        for (const char* text : {"a", "bb"}) world.block_on(sender.send_to(text, to));
        std::string order = "..";
        for (std::size_t index = 0; index != 2; ++index) {
            const mr::datagram got = world.block_on(receiver.receive_from(test::bytes_of(order).subspan(index, 1)));
            REQUIRE(got.sender.port == sender.port());
            REQUIRE(got.truncated == (order[index] == 'b'));
        }
        orders.insert(order);
    });
    CHECK(orders == std::set<std::string>{"ab", "ba"});
}

TEST_CASE("a client retries for a day against a flaky server, with no socket and no thread") {
    const std::size_t descriptors = test::open_descriptors();
    const std::size_t threads = thread_total();
    mr::simulation world{{.latency = 20ms, .reset_chance = 0.1}};
    world.on_unhandled_error([](const std::exception_ptr& /*a reset*/) {});
    world.spawn(mr::serve(mr::tcp_listener{"0.0.0.0", 7}, echo_each_line));
    int answers = 0;
    int failures = 0;
    const auto keep_asking = [&]() -> mr::task<void> {
        for (int minute = 0; minute != 24 * 60; ++minute) {
            if (minute % 60 == 30) world.partition(7);
            if (minute % 60 == 35) world.heal(7);
            const mr::result<std::string> reply = co_await mr::as_result(mr::with_timeout(5s, ask_echo(7)));
            ++(reply && *reply == "ping" ? answers : failures);
            co_await mr::sleep_for(1min);
        }
    };
    world.block_on(keep_asking());
    CHECK(world.elapsed() > 24h);
    CHECK(answers > 800);
    CHECK(failures > 24 * 5);
    CHECK(test::open_descriptors() == descriptors);
    CHECK(thread_total() <= threads);
}
