#include "runtime/waits.hpp"
#include "writing/written.hpp"

using test::one_row;

namespace {

struct production {
    std::atomic<std::size_t> batches{0};
    std::atomic<int> cancels{0};
    bool ended = false;
};

enum class afterwards : std::uint8_t { ends, stalls, fails };

/// It awaits its clean-up, which a generator can do only if it is closed.
mr::async_generator<mr::batch> produce(std::size_t count, afterwards then, production& seen) {
    std::exception_ptr failure;
    try {
        for (; seen.batches < count; ++seen.batches) co_yield one_row("n:int64", seen.batches.load());
        if (then == afterwards::stalls) co_await test::forever(seen.cancels);
        if (then == afterwards::fails) co_await test::failing("the producer failed");
    } catch (...) {
        failure = std::current_exception();
    }
    co_await test::value(0);
    seen.ended = true;
    if (failure) std::rethrow_exception(failure);
}

/// Takes one piece for each permit, and fails at the one that holds `fatal`.
struct gated_stream {
    mr::task<void> write_all(std::string_view more) const {
        co_await permits->acquire();
        if (more == fatal) throw std::runtime_error{"the sink failed"};
        *bytes += more;
    }

    mr::async_semaphore* permits;
    std::string* bytes;
    std::string_view fatal;
};

std::string numbered_lines(std::size_t count) {
    std::string text = "n\n";
    for (std::size_t number = 0; number < count; ++number) text += std::to_string(number) + '\n';
    return text;
}

mr::write_options appending() {
    mr::write_options options;
    options.append = true;
    options.sync = false;
    return options;
}

} // namespace

TEST_CASE("a slow sink holds the producer back, and a cancel ends both") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::async_semaphore permits{0};
    production seen;
    std::string text;
    const mr::job<void> writing = driven.spawn(mr::write_batches(mr::sink::stream(gated_stream{&permits, &text, {}}),
                                                                 produce(10'000, afterwards::ends, seen)));
    test::settle(driven);
    const std::size_t ahead = seen.batches;
    CHECK(ahead < 10);
    for (int piece = 0; piece < 21; ++piece) permits.release();
    test::settle(driven);
    CHECK(text == numbered_lines(20));
    CHECK(seen.batches == ahead + 21);

    writing.cancel();
    test::settle(driven);
    CHECK_THROWS_AS(writing.get(), mr::cancelled);
    CHECK(seen.ended);
}

TEST_CASE("a stream gets each batch without waiting for the next, and its failure wakes a stalled producer") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::async_semaphore permits{3};
    production seen;
    std::string text;
    const mr::job<void> writing = driven.spawn(mr::write_batches(mr::sink::stream(gated_stream{&permits, &text, "2\n"}),
                                                                 produce(3, afterwards::stalls, seen)));
    test::settle(driven);
    CHECK(text == numbered_lines(2));
    CHECK_FALSE(writing.done());
    permits.release();
    test::settle(driven);
    CHECK_THROWS_WITH(writing.get(), "the sink failed");
    CHECK(seen.cancels == 1);
}

TEST_CASE("encoding waits for normal work") {
    mr::executor driven{{.threads = mr::caller_driven}};
    production seen;
    std::string text;
    const mr::job<void> writing =
        driven.spawn(mr::write_batches(mr::sink::stream(test::collector{&text}), produce(1, afterwards::ends, seen)));
    const auto written_by_then = [&]() -> mr::task<std::string> {
        for (int turn = 0; turn < 8; ++turn) co_await mr::yield();
        co_return text;
    };
    const mr::job<std::string> busy = driven.spawn(written_by_then());
    test::settle(driven);
    CHECK(busy.get().empty());
    CHECK(text == numbered_lines(1));
}

TEST_CASE("after a producer's failure a stream has the rows before it, and a file is as it was") {
    const test::source_folder folder;
    std::string text;
    for (const mr::sink& to : {mr::sink{folder.write("out.csv", "old")}, mr::sink::stream(test::collector{&text})}) {
        production seen;
        CHECK_THROWS_WITH(test::context().block_on(mr::write_batches(to, produce(3000, afterwards::fails, seen))),
                          "the producer failed");
    }
    CHECK(text == numbered_lines(3000));
    CHECK(folder.read("out.csv") == "old");
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("a cancel, a batch of another schema or a notice that throws leaves the old file") {
    const test::source_folder folder;
    const std::filesystem::path path = folder.write("out.csv", "old");
    production seen;
    const mr::job<void> writing =
        test::context().spawn(mr::write_batches(path, produce(3000, afterwards::stalls, seen)));
    REQUIRE(test::eventually([&] { return seen.batches == 3000; }));
    writing.cancel();
    CHECK_THROWS_AS(test::context().block_on(writing), mr::cancelled);

    const std::vector mixed{one_row("n:int64", 1), one_row("n:float64", 1)};
    CHECK_THROWS_AS(test::context().block_on(mr::write_batches(path, test::each_of(mixed))), mr::usage_error);

    mr::write_options strict;
    strict.on_notice = [](const std::string& notice) { throw std::runtime_error{notice}; };
    CHECK_THROWS(test::context().block_on(mr::write_table(path, one_row("s:string", "=1"), strict)));
    CHECK(folder.read("out.csv") == "old");
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("a large batch is cut, and its pieces come in order") {
    mr::batch_builder builder{mr::schema::from_string("n:int64,s:string")};
    std::string expected = "n,s\n";
    for (std::size_t number = 0; number < 3000; ++number) {
        const std::string text(number == 2000 ? 3'000'000 : 1000, 'x');
        builder.add_row(number, text);
        expected += std::to_string(number) + ',' + text + '\n';
    }
    CHECK((test::write_text({builder.finish()}).text == expected));
}

TEST_CASE("the name says the format, and a table without rows keeps its header") {
    const test::source_folder folder;
    const auto written_as = [&](const char* name, const auto& rows) {
        test::context().block_on(mr::write_table(folder.at(name), rows));
        return folder.read(name);
    };
    const mr::batch row = one_row("a:int64,b:string", 1, "x");
    CHECK(written_as("out.txt", row) == "a,b\n1,x\n");
    CHECK(written_as("out.TSV", row) == "a\tb\n1\tx\n");
    CHECK(written_as("out.ndjson", row) == "{\"a\":1,\"b\":\"x\"}\n");
    CHECK(written_as("none.csv", mr::table{row.schema(), {}, {}}) == "a,b\n");
    CHECK(written_as("nothing.csv", mr::table{}).empty());
    CHECK_THROWS_AS(written_as("out.parquet", row), mr::usage_error);
    CHECK(folder.entry_count() == 5);
}

TEST_CASE("append continues a file as it stands, and never glues two rows") {
    const test::source_folder folder;
    const auto after = [&](std::string_view old, const char* name = "out.csv") {
        test::context().block_on(
            mr::write_table(folder.write(name, old), one_row("a:int64,b:string", 3, "z"), appending()));
        return folder.read(name);
    };
    CHECK(after("") == "a,b\n3,z\n");
    CHECK(after("a,b\n1,x\n") == "a,b\n1,x\n3,z\n");
    CHECK(after("a,b\n1,x") == "a,b\n1,x\n3,z\n");
    CHECK(after("a,b") == "a,b\n3,z\n");
    CHECK(after("\uFEFF\"a\", b\r\n1,x") == "\uFEFF\"a\", b\r\n1,x\r\n3,z\r\n");
    CHECK(after("a,b\r\n1,x\r") == "a,b\r\n1,x\r\n3,z\r\n");
    CHECK(after("{\"a\":1}", "out.jsonl") == "{\"a\":1}\n{\"a\":3,\"b\":\"z\"}\n");
    for (const std::string_view old : {"{}\r{}\r", "{}\r{}"})
        CHECK(after(old, "out.jsonl") == "{}\r{}\r{\"a\":3,\"b\":\"z\"}\r");
    CHECK(after("\r{}\n", "out.jsonl") == "\r{}\n{\"a\":3,\"b\":\"z\"}\n");

    for (const std::string_view old : {"b,a\n", "a,b,c\n", "a;b\n", "a,b\n1,\"cut\nshort"}) {
        CHECK_THROWS_AS(after(old), mr::parse_error);
        CHECK(folder.read("out.csv") == old);
    }
    for (const std::string_view old : {"a,b\n", "[{\"a\":1}]", "{\n\"a\":1}\n"})
        CHECK_THROWS_AS(after(old, "out.jsonl"), mr::parse_error);
    CHECK(folder.entry_count() == 2);
}

TEST_CASE("append takes the file's decimal mark, and refuses a spelling that it cannot write") {
    const test::source_folder folder;
    const auto after = [&](std::string_view old, char delimiter, char decimal = '.') {
        mr::write_options options = appending();
        options.delimiter = delimiter;
        options.decimal = decimal;
        const mr::batch row = one_row("a:float64,b:date", 1.234, "2024-03-04");
        test::context().block_on(mr::write_table(folder.write("out.csv", old), row, options));
        return folder.read("out.csv").substr(old.size());
    };
    CHECK(after("a;b\n1,5;2024-01-31\n", ';') == "1,234;2024-03-04\n");
    CHECK(after("a\tb\n1,5\t\n", '\t') == "1,234\t2024-03-04\n");
    CHECK(after("a,b\n\"-1,5\",\n", ',') == "\"1,234\",2024-03-04\n");
    CHECK(after("a;b\n1.5;2024-01-31\n", ';') == "1.234;2024-03-04\n");
    CHECK(after("a;b\n15;\n", ';', ',') == "1,234;2024-03-04\n");

    CHECK(test::fails_with("decimal", [&] { after("a;b\n1.5;\n", ';', ','); }));
    CHECK(test::fails_with("\"a\" has another format", [&] { after("a;b\n1.250.000,5;\n", ';'); }));
    CHECK(test::fails_with("\"b\" has another format", [&] { after("a;b\n1.5;31.01.2024\n", ';'); }));
    CHECK(test::fails_with("UTF-8", [&] { after("a;b\n1.5;\n2.5;M\xE4rz\n", ';'); }));
}

TEST_CASE("a folder or a pattern that is written into itself leaves the output out") {
    const test::source_folder folder;
    folder.write("day1.csv", "n\n1\n");
    for (const mr::source& from :
         {mr::source{folder.path}, mr::source{folder.path}, mr::source::glob(folder.at("*"))}) {
        test::context().block_on(mr::write_batches(folder.at("all.csv"), mr::read_batches(from)));
        CHECK(folder.read("all.csv") == "n\n1\n");
    }
    const mr::source named = mr::source::files({folder.at("all.csv"), folder.at("day1.csv")});
    test::context().block_on(mr::write_batches(folder.at("all.csv"), mr::read_batches(named)));
    CHECK(folder.read("all.csv") == "n\n1\n1\n");
}
