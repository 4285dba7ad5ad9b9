#include "runtime/waits.hpp"
#include "support/support.hpp"

#include <set>

namespace {

std::string numbered_lines(int count) {
    std::string text;
    for (int line = 1; line <= count; ++line) text += std::to_string(line) + '\n';
    return text;
}

/// Writes down its calls, and stops or throws at a line.
struct logging_parser {
    std::string log;
    std::set<std::thread::id> threads;
    std::string_view stops_at = "none";
    std::string_view throws_at = "none";

    void clear() { log = "clear\n"; }
    void finish() { log += "finish"; }
    bool parse_lines(const mr::line_block& lines) {
        threads.insert(std::this_thread::get_id());
        for (const mr::slice line : lines) {
            if (line == throws_at) throw std::runtime_error{"refused"};
            if (line == stops_at) return false;
            log.append(line.view()) += '\n';
        }
        return true;
    }
};

mr::read_options small_chunks() {
    mr::read_options options;
    options.chunk_bytes = 100;
    return options;
}

} // namespace

TEST_CASE("lines end at LF, CRLF and CR, keep empty ones, and know no quotes") {
    mr::read_options options;
    options.chunk_bytes = GENERATE(range(0U, 8U));
    CHECK(test::lines_of(test::text("\xEF\xBB\xBF\na,\"b\r\n\r\nc\r\rd\"\n\ne"), options).values ==
          test::rows{{""}, {"a,\"b"}, {""}, {"c"}, {""}, {"d\""}, {""}, {"e"}});
    options.skip_rows = 2;
    options.comment = '#';
    options.max_rows = 2;
    CHECK(test::lines_of(test::text("a\r\nb\r\n#c\r\nd\r\n\r\ne\r\n"), options).values == test::rows{{"d"}, {""}});
}

TEST_CASE("plain code reads lines without a coroutine") {
    const test::temporary_file file{numbered_lines(1000) + "\xFF"};
    mr::line_reader lines{file.path, small_chunks()};
    for (int line = 1; line <= 1000; ++line) REQUIRE(*lines.next() == std::to_string(line));
    CHECK_THROWS_AS(lines.next(), mr::parse_error);
    CHECK_THROWS_AS(lines.next(), mr::parse_error); // A failure never turns into a clean end.
}

TEST_CASE("fold merges in file order, or keeps one state for each worker") {
    const std::string text = numbered_lines(5000);
    const auto copy = [](std::string& part, const mr::line_block& lines) {
        for (const mr::slice line : lines) part.append(line.view()) += '\n';
    };
    const auto join = [](auto& total, auto&& part) { total += part; };
    CHECK((test::context().block_on(
               mr::fold<mr::line_block>(test::text(text), std::string{}, copy, join, small_chunks())) == text));

    const auto add_records = [](long& sum, const mr::record_block& records) {
        for (const mr::record record : records) sum += *mr::parse_as<long>(record[0]);
    };
    CHECK(test::context().block_on(mr::fold<mr::record_block>(test::text(text), 0L, add_records, join, small_chunks(),
                                                              mr::fold_order::any)) == 5000L * 5001 / 2);

    const auto count = [](std::size_t& rows, const mr::batch& batch) { rows += batch.row_count(); };
    mr::table_options options;
    options.chunk_bytes = 100;
    options.max_rows = GENERATE(123U, 4999U);
    CHECK(test::context().block_on(mr::fold<mr::batch>(test::text(text), std::size_t{0}, count, join, options)) ==
          options.max_rows);
}

TEST_CASE("parse_file calls clear, parse_lines in order, and finish, and says how far it is") {
    const std::string text = numbered_lines(5000);
    const test::temporary_file file{text};
    logging_parser parser;
    const mr::parse_monitor monitor;
    CHECK(monitor.status().state == mr::parse_state::waiting);
    const auto parse = [&](mr::context& on) {
        on.block_on(mr::parse_file(file.path, parser, small_chunks(), monitor));
    };

    SECTION("to the end") {
        parse(test::context());
        CHECK((parser.log == "clear\n" + text + "finish"));
        const mr::parse_status status = monitor.status();
        CHECK(status.state == mr::parse_state::done);
        CHECK(status.progress.bytes_done == text.size());
        CHECK(status.progress.bytes_total == text.size());
        CHECK(std::min({status.read_time, status.split_time, status.parse_time}) > 0ns);
    }
    SECTION("up to an early stop, which stops the reads") {
        parser.stops_at = "4";
        parse(test::context());
        CHECK(parser.log == "clear\n1\n2\n3\nfinish");
        CHECK(monitor.status().progress.bytes_done < 1000);
    }
    SECTION("up to an exception") {
        parser.throws_at = "3";
        CHECK_THROWS_WITH(parse(test::context()), "refused");
        CHECK(parser.log == "clear\n1\n2\n");
        CHECK(monitor.status().state == mr::parse_state::failed);
    }
    SECTION("on the calling thread, up to a cancel") {
        mr::context driven{{.threads = mr::caller_driven}};
        const auto parsing = driven.spawn(mr::parse_file(test::text(text), parser, small_chunks(), monitor));
        while (parser.threads.empty()) driven.run_for(0ns);
        CHECK(monitor.status().state == mr::parse_state::parsing);
        parsing.cancel();
        CHECK_THROWS_AS(driven.block_on(parsing), mr::cancelled);
        CHECK(monitor.status().state == mr::parse_state::cancelled);
        CHECK(parser.threads == std::set{std::this_thread::get_id()});
        CHECK_FALSE(parser.log.ends_with("finish"));
    }
}
