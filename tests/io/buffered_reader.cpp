#include "io/streams.hpp"

using test::mentions;

namespace {

/// Gives a text in pieces of random sizes, and at random is "cancelled" instead.
struct choppy_reader {
    mr::task<std::size_t> read_some(std::span<std::byte> into) {
        if (interrupts && random.one_in(3)) throw mr::cancelled{};
        const std::size_t count = std::min({into.size(), text.size() - given, 1 + random.below(largest_piece)});
        std::ranges::copy(std::as_bytes(std::span{text}).subspan(given, count), into.begin());
        given += count;
        co_return count;
    }

    std::string text;
    std::size_t largest_piece = 1;
    bool interrupts = false;
    test::random random{1};
    std::size_t given = 0;
};

template <std::invocable Start>
auto despite_cancels(mr::executor& on, Start start) {
    for (;;) {
        try {
            return on.block_on(start());
        } catch (const mr::cancelled&) { // NOLINT(bugprone-empty-catch): it took nothing, so try again
        }
    }
}

mr::task<void> count_rows_of_each_body(mr::tcp_stream peer) {
    mr::buffered_reader input{peer};
    while (const std::optional<std::string_view> line = co_await input.read_line()) {
        const mr::source body = input.take(std::stoul(std::string{*line}));
        const mr::result<mr::table> rows = co_await mr::as_result(mr::read_table(body));
        const std::string reply = (rows ? std::to_string(rows->row_count()) : "bad") + '\n';
        co_await peer.write_all(reply);
    }
}

std::string framed(const std::string& body) { return std::to_string(body.size()) + "\r\n" + body; }

} // namespace

TEST_CASE("what a buffered_reader gives does not depend on where the stream is cut or cancelled") {
    const auto seed = GENERATE(range(0U, 30U));
    CAPTURE(seed);
    mr::executor here{{.threads = mr::caller_driven}};
    test::random random{seed};
    choppy_reader stream{"", std::size_t{1} << (seed % 12), true, test::random{seed}};
    std::vector<std::pair<std::size_t, std::string>> script;
    const std::array<std::string, 5> endings{"\n", "\r\n", "<<>", "", ""};
    for (int step = 0; step < 25; ++step) {
        const auto& [kind, text] = script.emplace_back(random.below(5), random.digits(random.below(seed * 10 + 2)));
        stream.text += text + (kind == 2 ? "<" : "") + endings[kind];
    }
    stream.text += "last\r";
    mr::buffered_reader input{stream};
    for (const auto& [kind, text] : script) {
        if (kind <= 1) REQUIRE(despite_cancels(here, [&] { return input.read_line(); }) == text);
        if (kind == 2) REQUIRE(despite_cancels(here, [&] { return input.read_until("<<>"); }) == text + '<');
        const std::size_t size = text.size();
        if (kind == 3) REQUIRE(despite_cancels(here, [&] { return input.read_exactly(size); }) == text);
        if (kind == 4) static_cast<void>(input.take(size));
    }
    const auto read_cut_line = [&] { despite_cancels(here, [&] { return input.read_line(); }); };
    CHECK(mentions(test::message_of<mr::io_error>(read_cut_line), "ended 5 bytes into a line"));
    CHECK(here.block_on(input.read_exactly(5)) == "last\r");
    CHECK_FALSE(despite_cancels(here, [&] { return input.read_line(); }));
}

TEST_CASE("a line past its limit is refused before it is buffered") {
    mr::executor here{{.threads = mr::caller_driven}};
    const std::string longest(1000, 'x');
    const std::size_t piece = GENERATE(std::size_t{1}, mr::unlimited);
    const std::string excess = GENERATE(std::string{"y\n"}, std::string{"y"}, std::string(100'000, '\r'));
    choppy_reader stream{longest + "\r\n" + longest + excess, piece};
    mr::buffered_reader input{stream, 1000};
    CHECK(here.block_on(input.read_line()) == longest);
    CHECK(mentions(test::io_failure(here, input.read_line()), "longer than the limit of 1000 bytes"));
    CHECK(mentions(test::io_failure(here, input.read_line()), "longer than the limit"));
    CHECK(stream.given <= 2 * 1002);
}

TEST_CASE("a stream that stops short is an error, never a short table") {
    mr::executor here{{.threads = mr::caller_driven}};
    choppy_reader stream{"a\n1\n2\n"};
    mr::buffered_reader input{stream};
    SECTION("take") { CHECK(mentions(test::io_failure(here, mr::read_table(input.take(9))), "3 bytes short")); }
    SECTION("a body that nobody reads") {
        static_cast<void>(input.take(mr::unlimited));
        static_cast<void>(input.take(2));
        CHECK(mentions(test::io_failure(here, input.read_line()), "short"));
    }
    SECTION("read_exactly") {
        CHECK(mentions(test::io_failure(here, input.read_exactly(mr::unlimited)), "short"));
        std::string into(4, ' ');
        here.block_on(input.read_exactly(test::bytes_of(into)));
        CHECK(into == "a\n1\n");
        CHECK(here.block_on(test::read_all(input)) == "2\n");
    }
}

TEST_CASE("a body that its reader has passed or left is an error") {
    mr::executor here{{.threads = mr::caller_driven}};
    choppy_reader stream{"a\n1\nb\n2\n3\nc\n"};
    std::optional<mr::buffered_reader> input{std::in_place, stream};
    const mr::source first = input->take(4);
    CHECK(here.block_on(mr::read_table(input->take(6))).row_count() == 2);
    CHECK(mentions(test::message_of<mr::usage_error>([&] { here.block_on(mr::read_table(first)); }), "read past it"));
    const mr::source last = input->take(2);
    input.reset();
    CHECK(mentions(test::message_of<mr::usage_error>([&] { here.block_on(mr::read_table(last)); }), "destroyed"));
}

TEST_CASE("requests on one connection stay apart when the parse of one fails") {
    ON_EACH_BACKEND();
    auto [server, client] = test::connected(*context, mr::tcp_listener{});
    const auto serving = context->spawn(count_rows_of_each_body(std::move(server)));
    const std::string rows = test::repeat("1,2\n", 20'000);
    const std::string requests =
        framed("a,b\n" + rows) + framed("a,b\n\xff,2\n" + test::repeat(rows, 10)) + framed("") + framed("a\n1");
    context->block_on(test::write_and_finish(client, requests));
    CHECK(context->block_on(test::read_all(client)) == "20000\nbad\n0\n1\n");
    context->block_on(serving);
}

TEST_CASE("a consumer that is dropped while it waits leaves the reader at the right byte, and outlives no socket") {
    ON_EACH_BACKEND();
    const std::size_t descriptors = test::open_descriptors();
    {
        const auto [server, client] = test::connected(*context, mr::tcp_listener{});
        mr::buffered_reader input{server};
        context->block_on(client.write_all("one\n"));
        {
            auto lines = mr::read_lines(input.take(8));
            CHECK((*context->block_on(lines.next()))[0] == "one");
        }
        SECTION("when it reads on") {
            CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, input.read_line())), mr::timed_out);
            context->block_on(client.write_all("two\nnext\n"));
            CHECK(context->block_on(input.read_line()) == "next");
        }
        SECTION("when everything is destroyed at once") {}
    }
    CHECK(test::eventually([&] { return test::open_descriptors() == descriptors; }));
}
