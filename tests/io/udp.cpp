#include "io/streams.hpp"

TEST_CASE("a datagram comes with its sender, and says so if it did not fit") {
    ON_EACH_BACKEND();
    const mr::udp_socket server;
    const mr::udp_socket client;
    std::string into(5, '.');
    const auto waiting = context->spawn(server.receive_from(test::bytes_of(into)));
    for (const char* text : {"hello", "too long for it", "", "ok"})
        context->block_on(client.send_to(text, {"127.0.0.1", server.port()}));
    const mr::datagram first = context->block_on(waiting);
    CHECK(std::tuple{into, first.size, first.truncated} == std::tuple{"hello", 5U, false});
    CHECK(first.sender == mr::endpoint{"127.0.0.1", client.port()});
    const mr::datagram second = context->block_on(server.receive_from(test::bytes_of(into)));
    CHECK(std::tuple{into, second.size, second.truncated} == std::tuple{"too l", 5U, true});
    CHECK(context->block_on(server.receive_from(test::bytes_of(into))).size == 0);
    CHECK(context->block_on(server.receive_from(test::bytes_of(into))).size == 2);
    context->block_on(server.send_to("reply", {"localhost", first.sender.port}));
    context->block_on(client.receive_from(test::bytes_of(into)));
    CHECK(into == "reply");
}

TEST_CASE("a datagram is neither taken nor sent by a wait that times out or loses a race") {
    ON_EACH_BACKEND();
    const mr::udp_socket socket;
    const mr::endpoint itself{"127.0.0.1", socket.port()};
    std::string into(4, '.');
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(1ms, socket.receive_from(test::bytes_of(into)))), mr::timed_out);
    test::lose_a_race(*context, socket.send_to("lost", itself));
    context->block_on(socket.send_to("kept", itself));
    test::lose_a_race(*context, socket.receive_from(test::bytes_of(into)));
    context->block_on(socket.receive_from(test::bytes_of(into)));
    CHECK(into == "kept");
}

TEST_CASE("a shielded datagram is sent although it loses a race") {
    ON_EACH_BACKEND();
    const mr::udp_socket socket;
    const mr::endpoint itself{"127.0.0.1", socket.port()};
    REQUIRE_FALSE(test::is_cancelled_by_lost_race(*context, mr::shield(socket.send_to("sent", itself))));
    std::string into(4, '.');
    context->block_on(socket.receive_from(test::bytes_of(into)));
    CHECK(into == "sent");
}

TEST_CASE("a port that is in use and a datagram that is too large are errors") {
    ON_EACH_BACKEND();
    const mr::udp_socket socket;
    CHECK_THROWS_AS(mr::udp_socket("127.0.0.1", socket.port()), mr::io_error);
    const std::string huge(70'000, 'x');
    CHECK(
        test::mentions(test::io_failure(*context, socket.send_to(huge, {"127.0.0.1", socket.port()})), "cannot send"));
}
