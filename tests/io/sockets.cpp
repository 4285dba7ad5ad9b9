#include "io/streams.hpp"

#ifndef _WIN32
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#endif

using test::mentions;

TEST_CASE("each end of a connection knows the other") {
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    const auto [server, client] = test::connected(*context, listener);
    CHECK(client.peer() == mr::endpoint{"127.0.0.1", listener.port()});
    CHECK(server.peer().address == "127.0.0.1");
    CHECK(server.peer().port != listener.port());
    CHECK(mr::endpoint{"::1", 80}.to_string() == "[::1]:80");
    context->block_on(client.write_all("x"));
    context->block_on(mr::wait_readable(server.native_handle()));
    context->block_on(mr::wait_writable(server.native_handle()));
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, mr::wait_readable(client.native_handle()))), mr::timed_out);
}

#ifndef _WIN32
TEST_CASE("a peer that has reset its connection is still known, and errors name it") {
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    {
        const auto client = context->block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
        sockaddr_in peer{};
        socklen_t size = sizeof peer;
        if (getsockopt(client.native_handle(), SOL_SOCKET, SO_PEERNAME, &peer, &size) != 0) {
            test::skip("this emulator lacks SO_PEERNAME");
            return;
        }
        const linger reset{1, 0};
        setsockopt(client.native_handle(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    }
    const auto server = context->block_on(listener.accept());
    CHECK(server.peer().port != listener.port());
    CHECK(mentions(test::io_failure(*context, test::read_all(server)), server.peer().to_string() + ": cannot read"));
}

TEST_CASE("sockets that the program has made are adopted, and the wrong kind is refused and left open") {
    ON_EACH_BACKEND();
    const mr::tcp_listener original;
    const auto listener = mr::tcp_listener::adopt(dup(original.native_handle()));
    CHECK(listener.port() == original.port());
    const auto [server, client] = test::connected(*context, listener);
    const auto copy = mr::tcp_stream::adopt(dup(server.native_handle()));
    context->block_on(test::write_and_finish(client, "tcp"));
    CHECK(context->block_on(test::read_all(copy)) == "tcp");

    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    CHECK(mentions(test::message_of<mr::io_error>([&] { mr::tcp_stream::adopt(ends[0]); }), "not a connected TCP"));
    CHECK_THROWS_AS(mr::unix_listener::adopt(ends[0]), mr::io_error);
    CHECK_THROWS_AS(mr::tcp_stream::adopt(original.native_handle()), mr::io_error);
    CHECK_THROWS_AS(mr::unix_stream::adopt(-1), mr::io_error);
    const auto left = mr::unix_stream::adopt(ends[0]);
    const auto right = mr::unix_stream::adopt(ends[1]);
    CHECK(left.native_handle() == ends[0]);
    const std::string text = test::repeat("0123456789", 100'000);
    const auto both = context->block_on(mr::when_all(test::read_all(left), test::write_and_finish(right, text)));
    CHECK((std::get<0>(both) == text));
}

TEST_CASE("a Unix listener replaces a dead one's socket and nothing else, and removes its own") {
    ON_EACH_BACKEND();
    const test::temporary_file name{"precious", u8".sock"};
    const test::temporary_file spare{"", u8".sock"};
    CHECK_THROWS_AS(mr::unix_listener{name.path}, mr::io_error);
    CHECK(context->block_on(mr::read_file(name.path)) == "precious");
    std::filesystem::remove(name.path);
    std::filesystem::remove(spare.path);
    {
        const mr::unix_listener dies{spare.path};
        std::filesystem::rename(spare.path, name.path);
    }
    CHECK(mentions(test::io_failure(*context, mr::unix_stream::connect(name.path)), ".sock: cannot connect"));
    {
        const mr::unix_listener listener{name.path};
        CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, listener.accept())), mr::timed_out);
        const auto [server, client] =
            context->block_on(mr::when_all(listener.accept(), mr::unix_stream::connect(name.path)));
        context->block_on(test::write_and_finish(client, "hello"));
        CHECK(context->block_on(test::read_all(server)) == "hello");
        CHECK_THROWS_AS(mr::unix_listener{name.path}, mr::io_error);
        CHECK(std::filesystem::exists(name.path));
    }
    CHECK_FALSE(std::filesystem::exists(name.path));
    CHECK(mentions(test::message_of<mr::io_error>([] { mr::unix_listener{std::string(200, 'x')}; }), "107 bytes"));
}

TEST_CASE("a Unix client waits while the listener's queue is full") {
    ON_EACH_BACKEND();
    const std::string name = '\0' + ("millrace-" + std::to_string(getpid()));
    const mr::unix_listener listener{name};
    REQUIRE(listen(listener.native_handle(), 0) == 0);
    const auto first = context->block_on(mr::unix_stream::connect(name));
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, mr::unix_stream::connect(name))), mr::timed_out);
    const auto second = context->spawn(mr::unix_stream::connect(name));
    context->block_on(listener.accept());
    CHECK_NOTHROW(context->block_on(second));
}
#endif

TEST_CASE("a dump names the peer that a read waits for, and the counters add up the traffic") {
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    const auto [server, client] = test::connected(*context, listener);
    const auto reading = context->spawn(test::read_all(server));
    const std::string wait = "a read from " + server.peer().to_string();
    CHECK(test::eventually([&] { return mentions(mr::to_string(context->dump()), wait); }));
    CHECK(context->counters().operations_in_flight == 1);
    context->block_on(test::write_and_finish(client, "12345"));
    context->block_on(reading);
    const mr::executor_counters counted = context->counters();
    CHECK((counted.bytes_read == 5 && counted.bytes_written == 5 && counted.operations_in_flight == 0));
}
