// What a socket's waits leave behind when they lose a race or are cancelled.

#include "io/streams.hpp"

#ifdef __linux__
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

using test::mentions;

TEST_CASE("a read that loses a race leaves its bytes for the next") {
    ON_EACH_BACKEND();
    const auto [server, client] = test::connected(*context, mr::tcp_listener{});
    context->block_on(test::write_and_finish(client, "one\ntwo\n"));
    std::string into(3, ' ');
    mr::buffered_reader input{server};
    SECTION("read_some") { test::lose_a_race(*context, server.read_some(test::bytes_of(into))); }
    SECTION("twice") {
        test::lose_a_race(*context, server.read_some(test::bytes_of(into)));
        test::lose_a_race(*context, server.read_some(test::bytes_of(into).first(2)));
    }
    SECTION("read_line") { test::lose_a_race(*context, input.read_line()); }
    SECTION("read_until") { test::lose_a_race(*context, input.read_until("tw")); }
    SECTION("read_exactly") { test::lose_a_race(*context, input.read_exactly(5)); }
    SECTION("read_exactly into a span") { test::lose_a_race(*context, input.read_exactly(test::bytes_of(into))); }
    SECTION("a buffered read_some") { test::lose_a_race(*context, input.read_some(test::bytes_of(into))); }
    CHECK(context->block_on(test::read_all(input)) == "one\ntwo\n");
}

TEST_CASE("an accept that loses a race leaves its client for the next") {
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    const auto client = context->block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
    context->block_on(test::write_and_finish(client, "first"));
    test::lose_a_race(*context, listener.accept());
    const auto served = context->block_on(mr::with_timeout(60s, listener.accept()));
    CHECK(context->block_on(test::read_all(served)) == "first");
}

TEST_CASE("a stream refuses writes after one that was begun and not reported as sent") {
    ON_EACH_BACKEND();
    const auto [server, client] = test::connected(*context, mr::tcp_listener{});
    const std::string flood(32 << 20, 'x');
    SECTION("it timed out half-way") {
        const auto writing = context->spawn(client.write_all(flood));
        std::string first = " ";
        context->block_on(server.read_some(test::bytes_of(first)));
        writing.cancel();
        if (context->block_on(mr::as_result(writing))) return; // Some systems buffer a send of any size.
    }
    SECTION("it lost a race") { test::lose_a_race(*context, client.write_all("x")); }
    CHECK(mentions(test::io_failure(*context, client.write_all("second")), "an earlier write was cancelled"));
    client.finish_writing();
    CHECK(context->block_on(test::read_all(server)).find_first_not_of('x') == std::string::npos);
}

TEST_CASE("a shielded write that loses a race is sent, and a shielded read leaves its bytes") {
    ON_EACH_BACKEND();
    const auto [server, client] = test::connected(*context, mr::tcp_listener{});
    CHECK_FALSE(test::is_cancelled_by_lost_race(*context, mr::shield(mr::with_timeout(1h, client.write_all("one")))));
    context->block_on(test::write_and_finish(client, "two"));
    std::string into(3, ' ');
    test::lose_a_race(*context, mr::shield(server.read_some(test::bytes_of(into))));
    CHECK(context->block_on(test::read_all(server)) == "onetwo");
}

TEST_CASE("a write that was cancelled before it began leaves the stream usable") {
    mr::simulation world{{.seed = GENERATE(range(0U, 8U))}};
    const auto [server, client] = test::connected(world, mr::tcp_listener{});
    const auto write_when_cancelled = [&, &to = client]() -> mr::task<void> {
        const mr::completion<> never;
        static_cast<void>(co_await mr::as_result(never));
        co_await to.write_all("never");
    };
    CHECK_THROWS_AS(world.block_on(mr::with_timeout(1s, write_when_cancelled())), mr::timed_out);
    world.block_on(test::write_and_finish(client, "later"));
    CHECK(world.block_on(test::read_all(server)) == "later");
}

TEST_CASE("two writes at once do not mix their bytes") {
    ON_EACH_BACKEND();
    const auto [server, client] = test::connected(*context, mr::tcp_listener{});
    const std::string first(6 << 20, 'a');
    const std::string second(6 << 20, 'b');
    const auto reading = context->spawn(test::read_all(server));
    context->block_on(mr::when_all(client.write_all(first), client.write_all(second)));
    client.finish_writing();
    const std::string received = context->block_on(reading);
    CHECK((received == first + second || received == second + first));
}

#ifdef __linux__
TEST_CASE("a connection that was reset never reads as ended") {
    ON_EACH_BACKEND();
    auto [server, client] = test::connected(*context, mr::tcp_listener{});
    const linger reset_on_close{1, 0};
    REQUIRE(setsockopt(client.native_handle(), SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close) == 0);
    std::optional<mr::tcp_stream>{std::move(client)}.reset();
    context->block_on(mr::wait_readable(server.native_handle()));
    SECTION("after a read") { CHECK(mentions(test::io_failure(*context, test::read_all(server)), "reset")); }
    SECTION("after a write") { CHECK(mentions(test::io_failure(*context, server.write_all("x")), "reset")); }
    CHECK(mentions(test::io_failure(*context, test::read_all(server)), "reset"));
}

TEST_CASE("unread bytes do not cost a stream that is destroyed what it has written") {
    ON_EACH_BACKEND();
    auto [server, client] = test::connected(*context, mr::tcp_listener{});
    context->block_on(server.write_all("a greeting that nobody reads"));
    context->block_on(mr::wait_readable(client.native_handle()));
    const int room = 1 << 20;
    REQUIRE(setsockopt(client.native_handle(), SOL_SOCKET, SO_SNDBUF, &room, sizeof room) == 0);
    const std::string upload(200'000, 'x'); // More than the server's system takes before the server reads.
    context->block_on(client.write_all(upload));
    if (GENERATE(false, true)) client.finish_writing();
    std::optional<mr::tcp_stream>{std::move(client)}.reset();
    CHECK(context->block_on(test::read_all(server)).size() == upload.size());
}

TEST_CASE("both ends of a connection keep it alive") {
    ON_EACH_BACKEND();
    const auto [server, client] = test::connected(*context, mr::tcp_listener{});
    for (const mr::tcp_stream* end : {&server, &client}) {
        int on = 0;
        int idle_seconds = 0;
        socklen_t size = sizeof on;
        getsockopt(end->native_handle(), SOL_SOCKET, SO_KEEPALIVE, &on, &size);
        getsockopt(end->native_handle(), IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, &size);
        CHECK(on == 1);
        CHECK(idle_seconds == 60);
    }
}

// A ring that waited for the socket itself would keep it open, which is also what outlives a killed process.
TEST_CASE("a waiting accept does not hold the listener's port") {
    mr::context driven{{.threads = mr::caller_driven}};
    const mr::tcp_listener listener;
    driven.spawn(listener.accept());
    test::settle(driven);
    const test::pipe other;
    REQUIRE(dup2(other.reader, listener.native_handle()) >= 0); // It closes the socket, as the end of a process does.
    CHECK_NOTHROW(mr::tcp_listener{"127.0.0.1", listener.port()});
    driven.shutdown();
}
#endif
