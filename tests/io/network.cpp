#include "io/streams.hpp"

using test::bytes_of;
using test::connected;
using test::read_all;
using test::write_and_finish;

TEST_CASE("megabytes cross a connection both ways at once, over IPv4 and IPv6") {
    ON_EACH_BACKEND();
    const char* address = GENERATE("127.0.0.1", "::1");
    if (!test::message_of<mr::io_error>([&] { mr::tcp_listener{address}; }).empty() && address[0] == ':') {
        test::skip("this system has no IPv6 loopback");
        return;
    }
    const auto [server, client] = connected(*context, mr::tcp_listener{address}, address);
    const std::string text = test::repeat(test::random{2}.digits(9973), 900);
    const auto [a, b, first, second] = context->block_on(mr::when_all(
        write_and_finish(server, text), write_and_finish(client, text), read_all(server), read_all(client)));
    CHECK((first == text && second == text));
    CHECK(context->block_on(read_all(server)).empty());
}

TEST_CASE("a connection is a source") {
    ON_EACH_BACKEND();
    const bool has_names = std::filesystem::exists("/etc/hosts");
    if (!has_names) test::skip("without /etc/hosts, no name is resolved");
    auto [server, client] = connected(*context, mr::tcp_listener{}, has_names ? "localhost" : "127.0.0.1");
    context->block_on(write_and_finish(client, "a,b\n1,2\n"));
    const auto given = test::table_of(mr::source::stream(std::move(server)), {}, *context).values;
    CHECK(given == test::rows{{"1", "2"}});
}

TEST_CASE("a closed peer, a closed port and a taken port are errors, never signals") {
    ON_EACH_BACKEND();
    std::optional<mr::tcp_listener> listener{std::in_place};
    const std::uint16_t port = listener->port();
    CHECK_THROWS_AS((mr::tcp_listener{"127.0.0.1", port}), mr::io_error);
    CHECK_THROWS_AS(mr::tcp_listener{"not an address"}, mr::io_error);
    const mr::tcp_stream client = std::get<1>(connected(*context, *listener));
    const std::string text(1 << 16, 'x');
    const auto keep_writing = [&] {
        for (int turn = 0; turn < 10'000; ++turn) context->block_on(client.write_all(text));
    };
    CHECK_THROWS_AS(keep_writing(), mr::io_error);
    CHECK_THROWS_AS(keep_writing(), mr::io_error);
    listener.reset();
    CHECK(test::mentions(
        test::message_of<mr::io_error>([&] { context->block_on(mr::tcp_stream::connect("127.0.0.1", port)); }),
        "127.0.0.1:" + std::to_string(port) + ": cannot connect"));
}

TEST_CASE("accept, read and write can be cancelled, and the socket goes on working") {
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, listener.accept())), mr::timed_out);
    const auto [server, client] = connected(*context, listener);
    std::string piece(4, ' ');
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, server.read_some(bytes_of(piece)))), mr::timed_out);
    context->block_on(client.write_all("ping"));
    CHECK(context->block_on(server.read_some(bytes_of(piece))) == 4);

    const std::string text(1 << 20, 'x');
    const auto flood = [&, &to = client]() -> mr::task<void> {
        for (int turn = 0; turn < 1000; ++turn) co_await to.write_all(text);
    };
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(20ms, flood())), mr::timed_out);
}

TEST_CASE("a cancel that races with the bytes loses none of them") {
    ON_EACH_BACKEND();
    const auto [server, client] = connected(*context, mr::tcp_listener{});
    const std::string text = test::random{3}.digits(400);
    const auto drip = [&, &to = client]() -> mr::task<void> {
        for (const char& byte : text) {
            co_await mr::sleep_for(20us);
            co_await to.write_all(std::string_view{&byte, 1});
        }
    };
    const auto sending = context->spawn(drip());
    std::string received;
    for (std::string piece(1, ' '); received.size() < text.size();) {
        if (context->block_on(mr::as_result(mr::with_timeout(20us, server.read_some(bytes_of(piece))))))
            received += piece;
    }
    context->block_on(sending);
    CHECK(received == text);
}

TEST_CASE("a context that is destroyed with work in flight ends it, and leaves no descriptor") {
    const std::string backend = GENERATE(from_range(test::backends()));
    const std::size_t before = test::open_descriptors();
    {
        auto context = test::context_on(backend, GENERATE(std::size_t{2}, mr::caller_driven));
        const mr::tcp_listener listener;
        const auto [server, client] = connected(*context, listener);
        const auto accepting = context->spawn(listener.accept());
        const auto reading = context->spawn(read_all(server));
        const auto sleeping = context->spawn(mr::sleep_for(std::chrono::hours::max()));
        context->block_on(mr::sleep_for(2ms));
        CHECK_FALSE(sleeping.done());
        context.reset();
        CHECK_THROWS_AS(accepting.get(), mr::cancelled);
        CHECK_THROWS_AS(reading.get(), mr::cancelled);
        CHECK_THROWS_AS(sleeping.get(), mr::cancelled);
    }
    CHECK(test::open_descriptors() == before);
}
