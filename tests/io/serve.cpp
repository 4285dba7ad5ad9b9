#include "io/streams.hpp"

#ifndef _WIN32
#include <sys/resource.h>
#endif

namespace {

/// Greets, and then sends each line back.
mr::task<void> greet_and_echo(mr::tcp_stream peer) {
    co_await peer.write_all("hi");
    mr::buffered_reader input{peer};
    while (const std::optional<std::string_view> line = co_await input.read_line()) {
        if (*line == "fail") throw std::domain_error{"as asked"};
        co_await peer.write_all(*line);
    }
}

mr::task<std::string> two_bytes_from(const mr::tcp_stream& from) {
    mr::buffered_reader input{from};
    const std::string_view bytes = co_await input.read_exactly(2);
    co_return std::string{bytes};
}

mr::tcp_stream greeted_client(mr::executor& on, std::uint16_t port) {
    mr::tcp_stream client = on.block_on(mr::tcp_stream::connect("127.0.0.1", port));
    REQUIRE(on.block_on(two_bytes_from(client)) == "hi");
    return client;
}

/// Gives its numbers as "connections", or throws the negative ones as errors.
struct scripted_listener {
    mr::task<int> accept() {
        const int next = script.at(calls++);
        if (next < 0) throw mr::io_error{{-next, std::generic_category()}, {}, "scripted"};
        co_return next;
    }
    std::vector<int> script;
    std::size_t calls = 0;
};

} // namespace

TEST_CASE("a handler's failure is reported, and ends only its own connection") {
    std::atomic<int> reports{0};
    ON_EACH_BACKEND();
    context->on_unhandled_error([&](const std::exception_ptr&) { ++reports; });
    const mr::tcp_listener listener;
    const auto serving = context->spawn(mr::serve(listener, greet_and_echo, {.drain = 0s}));
    const auto good = greeted_client(*context, listener.port());
    const auto bad = greeted_client(*context, listener.port());
    context->block_on(bad.write_all("fail\n"));
    CHECK(context->block_on(test::read_all(bad)).empty());
    context->block_on(good.write_all("ok\n"));
    CHECK(context->block_on(two_bytes_from(good)) == "ok");
    greeted_client(*context, listener.port());
    serving.cancel();
    CHECK_THROWS_AS(context->block_on(serving), mr::cancelled);
    CHECK(context->block_on(test::read_all(good)).empty());
    context->shutdown();
    CHECK(reports == 1);
}

TEST_CASE("clients beyond the cap wait for a seat") {
    mr::simulate(20, [](mr::simulation& world) {
        const mr::tcp_listener listener;
        world.spawn(mr::serve(listener, greet_and_echo, {.max_connections = 2, .drain = 1h, .idle = 2h}));
        const auto first = greeted_client(world, listener.port());
        const auto second = greeted_client(world, listener.port());
        const auto third = world.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
        REQUIRE_THROWS_AS(world.block_on(mr::with_timeout(1h, two_bytes_from(third))), mr::timed_out);
        first.finish_writing();
        REQUIRE(world.block_on(two_bytes_from(third)) == "hi");
        world.shutdown();
        REQUIRE(world.elapsed() < 61min); // A shutdown does not wait for the drain.
    });
}

TEST_CASE("at the cap, an idle client gives way, and neither a busy handler nor a talking client does") {
    mr::simulate(20, [](mr::simulation& world) {
        const mr::completion<> work_is_done;
        int clients = 0;
        const auto handler = [&](mr::tcp_stream peer) -> mr::task<void> {
            if (clients++ == 0) co_await work_is_done;
            co_await greet_and_echo(std::move(peer));
        };
        const mr::tcp_listener listener;
        world.spawn(mr::serve(listener, handler, {.max_connections = 3}));
        const auto busy = world.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
        const auto talking = greeted_client(world, listener.port());
        const auto idle = greeted_client(world, listener.port());
        const auto keep_talking = [&]() -> mr::task<void> {
            for (int turn = 0; turn != 20; ++turn) {
                co_await talking.write_all("ok\n");
                co_await two_bytes_from(talking);
                co_await mr::sleep_for(500ms);
            }
        };
        const auto conversation = world.spawn(keep_talking());
        greeted_client(world, listener.port());
        REQUIRE((world.elapsed() >= 1s && world.elapsed() < 3s));
        REQUIRE(world.block_on(test::read_all(idle)).empty());
        world.block_on(conversation);
        work_is_done.set();
        REQUIRE(world.block_on(two_bytes_from(busy)) == "hi");
        world.shutdown();
    });
}

TEST_CASE("a handler that was busy has the whole idle time for its next wait") {
    mr::simulation world{{.time_limit = 1min}};
    const auto handler = [](mr::tcp_stream peer) -> mr::task<void> {
        mr::buffered_reader input{peer};
        co_await peer.write_all("hi");
        co_await mr::sleep_for(2900ms);
        co_await input.read_exactly(2);
        co_await peer.write_all("ok");
    };
    const mr::tcp_listener listener;
    world.spawn(mr::serve(listener, handler, {.max_connections = 1}));
    const auto first = greeted_client(world, listener.port());
    const auto second = world.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
    world.block_on(mr::sleep_for(3500ms));
    world.block_on(first.write_all("go"));
    CHECK(world.block_on(test::read_all(first)) == "ok");
    world.shutdown();
}

TEST_CASE("an idle client also gives way when descriptors have run out") {
    struct starved_listener {
        mr::task<mr::tcp_stream> accept() const {
            if (*open != 0) throw mr::io_error{std::make_error_code(std::errc::too_many_files_open), {}, "scripted"};
            mr::tcp_stream peer = co_await real->accept();
            ++*open;
            co_return peer;
        }
        const mr::tcp_listener* real;
        int* open;
    };
    mr::simulation world{{.time_limit = 1min}};
    int open = 0;
    const auto handler = [&](mr::tcp_stream peer) -> mr::task<void> {
        static_cast<void>(co_await mr::as_result(greet_and_echo(std::move(peer))));
        --open;
    };
    const mr::tcp_listener listener;
    world.spawn(mr::serve(starved_listener{&listener, &open}, handler));
    const auto idle = greeted_client(world, listener.port());
    greeted_client(world, listener.port());
    CHECK(world.block_on(test::read_all(idle)).empty());
    world.shutdown();
}

TEST_CASE("a client that waits for a seat when the drain begins is still served") {
    mr::simulation world;
    const mr::tcp_listener listener;
    const auto serving = world.spawn(mr::serve(listener, greet_and_echo, {.max_connections = 1, .idle = 1h}));
    const auto first = greeted_client(world, listener.port());
    const auto second = world.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port()));
    serving.cancel();
    first.finish_writing();
    CHECK(world.block_on(two_bytes_from(second)) == "hi");
    CHECK_THROWS_AS(world.block_on(serving), mr::cancelled);
}

#ifndef _WIN32
TEST_CASE("the default cap leaves descriptors for the handlers") {
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &before) == 0);
    const bool is_low = GENERATE(true, false);
    const rlimit lowered{is_low ? 256U : 4000U, before.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &lowered) != 0) return test::skip("this process may not have 4,000 descriptors");
    const mr::serve_options defaults;
    setrlimit(RLIMIT_NOFILE, &before);
    CHECK(defaults.max_connections == (is_low ? 96 : 3424));
}
#endif

TEST_CASE("a handler's stop token is set when the drain begins, and the handler can still write") {
    const auto say_goodbye = [](mr::tcp_stream peer, std::stop_token draining) -> mr::task<void> {
        const mr::completion<> has_begun;
        const auto tell = [has_begun] { has_begun.set(); };
        const std::stop_callback on_drain{draining, tell};
        co_await peer.write_all(draining.stop_requested() ? "no" : "hi");
        co_await has_begun;
        co_await peer.write_all("bye");
    };
    ON_EACH_BACKEND();
    const mr::tcp_listener listener;
    const auto serving = context->spawn(mr::serve(listener, say_goodbye, {.drain = 1h}));
    const auto client = greeted_client(*context, listener.port());
    serving.cancel();
    CHECK(context->block_on(test::read_all(client)) == "bye");
    CHECK_THROWS_AS(context->block_on(serving), mr::cancelled);
}

TEST_CASE("a cancelled server refuses new clients, and lets its handlers finish") {
    ON_EACH_BACKEND();
    mr::tcp_listener listener;
    const std::uint16_t port = listener.port();
    const auto serving = context->spawn(mr::serve(std::move(listener), greet_and_echo, {.drain = 1h}));
    const auto client = greeted_client(*context, port);
    serving.cancel();
    const auto port_is_free = [&] {
        return test::message_of<mr::io_error>([&] { mr::tcp_listener{"127.0.0.1", port}; }).empty();
    };
    CHECK(test::eventually(port_is_free));
    CHECK_FALSE(serving.done());
    context->block_on(test::write_and_finish(client, "late\n"));
    CHECK(context->block_on(test::read_all(client)) == "late");
    CHECK_THROWS_AS(context->block_on(serving), mr::cancelled);
}

TEST_CASE("a server pauses when descriptors or memory run out, and ends at any other failure") {
    mr::simulation world;
    scripted_listener listener{{1, -EMFILE, -ENFILE, 20, -ENOMEM, -ENOBUFS, 300, -EBADF}};
    int sum = 0;
    const auto add = [&](int number) -> mr::task<void> {
        co_await mr::sleep_for(1ms);
        sum += number;
    };
    CHECK(test::io_failure(world, mr::serve(listener, add, {.drain = 1h})) == "scripted");
    CHECK(world.elapsed() == 4 * 50ms + 1ms);
    CHECK(sum == 321);
    CHECK_THROWS_AS(world.block_on(mr::serve(listener, add, {.max_connections = 0})), mr::usage_error);
}
