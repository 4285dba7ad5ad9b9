#include "runtime/waits.hpp"

#include <fstream>

namespace {

/// Files named 0.csv, 1.csv and so on.
struct folder_of_files {
    explicit folder_of_files(const std::vector<std::string>& contents) : root{marker.path} {
        root += ".folder";
        std::filesystem::create_directory(root);
        for (const std::string& content : contents) {
            paths.push_back(root / (std::to_string(paths.size()) + ".csv"));
            std::ofstream{paths.back(), std::ios::binary} << content;
        }
    }
    folder_of_files(const folder_of_files&) = delete;
    folder_of_files& operator=(const folder_of_files&) = delete;
    ~folder_of_files() {
        std::error_code ignored;
        std::filesystem::remove_all(root, ignored);
    }

    [[nodiscard]] mr::source all() const { return mr::source::files(paths); }

    test::temporary_file marker{""};
    std::filesystem::path root;
    std::vector<std::filesystem::path> paths;
};

/// The table, which the streaming reader must give too, with and without a survey.
test::outcome by_every_reader(const folder_of_files& files, mr::table_options options = {}) {
    test::outcome whole = test::table_of(files.all(), options);
    for (const bool surveys : {false, true}) {
        CAPTURE(surveys);
        options.infer_from_all_rows = surveys;
        const test::outcome streamed = test::batches_of(files.all(), options);
        CHECK(streamed.error == whole.error);
        if (!whole.error.empty()) continue;
        CHECK(streamed.types == whole.types);
        CHECK(streamed.values == whole.values);
        CHECK(streamed.rejects == whole.rejects);
    }
    return whole;
}

std::size_t notices_about(const test::outcome& read, std::string_view part) {
    return static_cast<std::size_t>(
        std::ranges::count_if(read.notices, [&](const std::string& each) { return test::mentions(each, part); }));
}

} // namespace

TEST_CASE("columns of many files are matched by name, and a missing one is null with one notice") {
    const folder_of_files files{{"a,b\n1,x\n", "b;c;a\r\ny;2.5;2", "", "\357\273\277a,c\n3,4\n", "a,c\n4,5\n"}};
    const test::outcome read = by_every_reader(files);
    CHECK(read.types == "a:int64,b:string,c:float64");
    CHECK(read.values ==
          test::rows{{"1", "x", "<null>"}, {"2", "y", "2.5"}, {"3", "<null>", "4"}, {"4", "<null>", "5"}});
    CHECK(notices_about(read, "0.csv: has no column \"c\"") == 1);
    CHECK(notices_about(read, "3.csv and 1 other file: have no column \"b\"") == 1);
    CHECK(notices_about(read, "no column") == 2);
}

TEST_CASE("a missing struct or list still has its members and items") {
    const folder_of_files files{{"{\"n\":1}\n", "{\"user\":{\"id\":7,\"tags\":[\"x\"]}}\n"}};
    mr::table_options options;
    options.format = mr::format::jsonl;
    const mr::table read = test::context().block_on(mr::read_table(files.all(), options));
    const mr::batch& first = read.batches().front();
    const mr::column& user = first.column("user");
    CHECK(user.null_count() == first.row_count());
    CHECK(user.child("id").null_count() == first.row_count());
    CHECK(user.child("tags").offsets().back() == 0);
    CHECK(user.child("tags").items().size() == 0);
}

TEST_CASE("types are widened across files, and a column without values takes the type of the others") {
    const folder_of_files files{
        {"n,t,late,d\n", "n,t,late,d\n1,1,,2024-01-02\n", "n,t,late,d\n2.5,x,7,2024-01-02 03:00:00\n"}};
    const test::outcome read = by_every_reader(files);
    CHECK(read.types == "n:float64,t:string,late:int64,d:timestamp");
    CHECK(read.values ==
          test::rows{{"1", "1", "<null>", "2024-01-02T00:00:00"}, {"2.5", "x", "7", "2024-01-02T03:00:00"}});
}

TEST_CASE("a file that starts like the first still widens the table") {
    const folder_of_files files{{"n,t\n1,1\n", "n,t\n2,2\n", "n,t\n2.5,x\n"}};
    const test::outcome read = by_every_reader(files);
    CHECK(read.types == "n:float64,t:string");
    CHECK(read.values == test::rows{{"1", "1"}, {"2", "2"}, {"2.5", "x"}});
    CHECK(notices_about(read, "2.csv") == 2);
}

TEST_CASE("the keys that a later file adds keep their order, however it is cut") {
    const folder_of_files files{{"{\"a\":1}\n", "{\"s\":\"x\",\"b\":1}\n{\"s\":[1]}\n{\"c\":1}\n"}};
    mr::table_options options;
    const test::outcome whole = by_every_reader(files, options);
    CHECK(whole.types == "a:int64,s:json,b:int64,c:int64");
    options.chunk_bytes = 1;
    CHECK(test::table_of(files.all(), options) == whole);
}

TEST_CASE("a path gets its given type though the first file lacks it") {
    mr::table_options options;
    options.schema = mr::schema::from_string("v.x:int32");
    CHECK(by_every_reader(folder_of_files{{"{\"a\":1}\n", "{\"v\":{\"x\":2}}\n"}}, options).types ==
          "a:int64,v:struct<x:int32>");
}

TEST_CASE("files with one header may each spell their dates in their own way") {
    const folder_of_files files{
        {"n,d\n1,2024-01-31\n", "n,d\n2,14/02/2024\n", "n,d\n3,03/15/2024\n", "n,d\n4,2024-04-01\n"}};
    const test::outcome read = by_every_reader(files);
    CHECK(read.types == "n:int64,d:date");
    CHECK(read.values ==
          test::rows{{"1", "2024-01-31"}, {"2", "2024-02-14"}, {"3", "2024-03-15"}, {"4", "2024-04-01"}});
}

TEST_CASE("they may do so in a column whose type is given too") {
    const folder_of_files files{{"n;d\n5;25/12/2024\n", "n;d\n1.234;03/04/2024\n2,5;12/25/2024\n"}};
    mr::table_options options;
    options.schema = mr::schema::from_string("n:float64,d:date");
    options.on_error = GENERATE(mr::on_error::fail, mr::on_error::null);
    options.max_errors = 0;
    CHECK(by_every_reader(files, options).values ==
          test::rows{{"5", "2024-12-25"}, {"1234", "2024-03-04"}, {"2.5", "2024-12-25"}});
}

TEST_CASE("one stray value costs a later file no others") {
    const folder_of_files files{{"n;d\n2,5;25/12/2024\n", "n;d\n3,5;26/12/2024\n4,5;12/28/2024\n1.5;27/12/2024\n"}};
    mr::table_options options;
    options.schema = mr::schema::from_string("n:float64,d:date");
    options.on_error = mr::on_error::null;
    CHECK(by_every_reader(files, options).values ==
          test::rows{{"2.5", "2024-12-25"}, {"3.5", "2024-12-26"}, {"4.5", "<null>"}, {"<null>", "2024-12-27"}});
}

TEST_CASE("the marks of one file's numbers are not forced on another's") {
    CHECK(by_every_reader(folder_of_files{{"k,v\na,1.234\n", "k;v\nb;1.234,5\n"}}).values ==
          test::rows{{"a", "1.234"}, {"b", "1234.5"}});
    CHECK(by_every_reader(folder_of_files{{"k,v\na,\"1,234.5\"\n", "k;v\nb;1,234\n"}}).values ==
          test::rows{{"a", "1,234.5"}, {"b", "1,234"}});
    CHECK(by_every_reader(folder_of_files{{"k,v\na,1\n", "k;v\nb;1.234,5\n", "k,v\nc,1.234\n"}}).values ==
          test::rows{{"a", "1"}, {"b", "1234.5"}, {"c", "1.234"}});
    // The same header line means the same program.
    CHECK(by_every_reader(folder_of_files{{"k;v\na;1.234,5\n", "k;v\nb;1.234\n"}}).values ==
          test::rows{{"a", "1234.5"}, {"b", "1234"}});
    CHECK(by_every_reader(folder_of_files{{"k;v\na;2,5\n", "k;v\nb;1.234\n"}}).values ==
          test::rows{{"a", "2.5"}, {"b", "1234"}});
    CHECK(by_every_reader(folder_of_files{{"k;v\na;7\n", "k;v\nb;2.5\n", "k;v\nc;1,234,567\n"}}).values ==
          test::rows{{"a", "7"}, {"b", "2.5"}, {"c", "1234567"}});
}

TEST_CASE("where files disagree, one that is ambiguous by itself makes the column text") {
    CHECK(by_every_reader(folder_of_files{{"k;v\na;1.234.567\n", "k,v\nb,2.5\n", "k;v\nc;1.234\n"}}).values ==
          test::rows{{"a", "1.234.567"}, {"b", "2.5"}, {"c", "1.234"}});
    for (const std::string other : {"2024-12-26 10:00:00", "12/26/2024 10:00:00"}) {
        CAPTURE(other);
        const folder_of_files files{{"k;v\na;25/12/2024\n", "k,v\nb," + other + "\n", "k;v\nc;03/04/2024\n"}};
        CHECK(by_every_reader(files).values == test::rows{{"a", "25/12/2024"}, {"b", other}, {"c", "03/04/2024"}});
    }
}

TEST_CASE("the readers agree on any three files, however each spells its column") {
    using cells = std::vector<std::string>;
    const cells spellings = GENERATE(cells{"7", "2.5", "2,5", "1.234", "1.234.567", "1,234,567", "1,234.5", "1.234,5"},
                                     cells{"2024-12-25", "2024-12-25 10:00:00", "25/12/2024", "12/25/2024",
                                           "03/04/2024", "25/12/2024 10:00", "12/25/2024 10:00"});
    const char* const second_header = GENERATE("k;v\nb;", "v;k\n");
    for (const std::string& a : spellings) {
        for (const std::string& b : spellings) {
            for (const std::string& c : spellings) {
                CAPTURE(a, second_header, b, c);
                const std::string second = second_header + b + (second_header[0] == 'k' ? "\n" : ";b\n");
                CHECK(by_every_reader(folder_of_files{{"k;v\na;" + a + "\n", second, "k;v\nc;" + c + "\n"}})
                          .error.empty());
            }
        }
    }
}

TEST_CASE("options may name a column that only some files have, but not one that none has") {
    const folder_of_files files{{"a,b\n1,2\n", "c,a\n3,4\n", "b,d\n5,6\n"}};
    mr::table_options options;
    options.path_column = "from";
    options.columns = {"c", "from", "a"};
    options.schema = mr::schema::from_string("c:float32");
    const test::outcome read = by_every_reader(files, options);
    CHECK(read.types == "c:float32,from:string,a:int64");
    CHECK(read.values == test::rows{{"<null>", files.paths[0].string(), "1"},
                                    {"3", files.paths[1].string(), "4"},
                                    {"<null>", files.paths[2].string(), "<null>"}});

    for (const auto& names : {std::vector<std::string>{"a", "z"}, std::vector<std::string>{"z"}}) {
        options.columns = names;
        CHECK(test::mentions(by_every_reader(files, options).error, "\"z\", but no file"));
        CHECK(test::batches_of(files.all(), options).values.empty());
    }
    options.columns = {};
    options.column_formats["z"] = "%d/%m/%Y";
    CHECK(test::mentions(by_every_reader(files, options).error, "\"z\", but no file"));
    options.column_formats.clear();
    options.path_column = "d";
    CHECK_THROWS_AS(test::table_of(files.all(), options), mr::usage_error);
}

TEST_CASE("a chosen column is found, or refused, though max_rows ends the reading in the first file") {
    const folder_of_files files{{"a,b\n1,2\n3,4\n", "c,a\n5,6\n"}};
    mr::table_options options;
    options.max_rows = 1;
    options.columns = {"c", "a"};
    const test::outcome read = by_every_reader(files, options);
    CHECK(read.types == "c:int64,a:int64");
    CHECK(read.values == test::rows{{"<null>", "1"}});
    options.columns = {"z", "a"};
    CHECK(test::mentions(by_every_reader(files, options).error, "\"z\", but no file"));
}

TEST_CASE("a schema may list the path column, as that of read_rows does, however many files there are") {
    const folder_of_files files{std::vector<std::string>(GENERATE(1U, 2U), "n\n1\n")};
    mr::table_options options;
    options.path_column = "from";
    options.schema = mr::schema::from_string("n:int32,from:string");
    const test::outcome read = by_every_reader(files, options);
    CHECK(read.types == "n:int32,from:string");
    REQUIRE(read.values.size() == files.paths.size());
    CHECK(read.values.back().back() == files.paths.back().string());
}

TEST_CASE("a fault in one of many files names it, and comes after every row before it") {
    folder_of_files files{{"n,m\n1,1\n", "n,m\n2,2\n3\n", "n,m\n4\n"}};
    const test::outcome read = test::batches_of(files.all());
    CHECK(read.values == test::rows{{"1", "1"}, {"2", "2"}});
    CHECK(test::mentions(read.error, "1.csv: line 3"));
    try {
        test::context().block_on(mr::read_table(files.all()));
        FAIL("no error");
    } catch (const mr::parse_error& fault) {
        CHECK(fault.path() == files.paths[1].string());
    }

    std::filesystem::remove(files.paths[1]);
    auto batches = mr::read_batches(files.all());
    CHECK(test::context().block_on(batches.next())->row_count() == 1);
    CHECK(test::mentions(test::message_of<mr::io_error>([&] { test::context().block_on(batches.next()); }), "1.csv"));
}

TEST_CASE("a table does not depend on how its rows are spread over files, chunks and threads") {
    const auto seed = GENERATE(range(0U, 25U));
    CAPTURE(seed);
    test::random random{seed};
    test::rows expected;
    test::rows records;
    std::vector<std::string> contents(1 + random.below(12));
    for (std::string& content : contents) {
        const bool swapped = random.one_in(3);
        const std::string mark = random.pick({",", ",", ";", "\t"});
        const std::string end = random.pick({"\n", "\r\n"});
        const auto add = [&](const std::string& id, const std::string& text, const std::string& spelled) {
            content += swapped ? spelled : id;
            content += mark;
            content += swapped ? id : spelled;
            content += end;
            records.push_back({swapped ? text : id, swapped ? id : text});
        };
        add("id", "text", "text");
        for (std::size_t rows = random.below(40); rows != 0; --rows) {
            const std::string text = "w" + random.pick({"", "\nx", " y"}) + random.digits(random.below(9));
            expected.push_back({std::to_string(expected.size()), text});
            add(expected.back()[0], text, '"' + text + '"');
        }
    }
    const folder_of_files files{contents};
    mr::context threads{{.threads = 1 + random.below(6)}};
    mr::table_options options;
    options.chunk_bytes = random.one_in(3) ? 0 : 1 + random.below(100);
    options.memory_bytes = random.one_in(2) ? 0 : 1 + random.below(20'000);
    CHECK(test::records_of(files.all(), options, threads).values == records);
    options.columns = {"id", "text"};
    if (random.one_in(3)) expected.resize(options.max_rows = random.below(expected.size() + 1));
    CHECK(test::table_of(files.all(), options, threads).values == expected);
    CHECK(test::batches_of(files.all(), options, threads).values == expected);
}

TEST_CASE("progress over many files rises to their total") {
    const folder_of_files files{std::vector<std::string>(5, "a,b\n" + test::repeat("1,2\n", 1000))};
    std::vector<std::uint64_t> done;
    std::optional<std::uint64_t> total;
    mr::table_options options;
    options.on_progress = [&](const mr::progress& now) {
        done.push_back(now.bytes_done);
        total = now.bytes_total;
    };
    test::context().block_on(mr::read_table(files.all(), options));
    CHECK(std::ranges::is_sorted(done));
    CHECK(done.back() == 5 * 4004);
    CHECK(total == done.back());
}

#ifdef __linux__
TEST_CASE("few of many files are open at once, and none once the reader has been closed") {
    const folder_of_files files{std::vector<std::string>(200, "a,b\n" + test::repeat("1,2\n", 100))};
    mr::context driven{{.threads = mr::caller_driven}};
    const auto open_now = [&] {
        return std::ranges::count_if(std::filesystem::directory_iterator{"/proc/self/fd"}, [&](const auto& entry) {
            std::error_code gone;
            return read_symlink(entry.path(), gone).parent_path() == canonical(files.root);
        });
    };
    mr::read_options options;
    options.chunk_bytes = 50;
    auto blocks = mr::read_records(files.all(), options);
    for (int turn = 0; turn < 100; ++turn) {
        REQUIRE(driven.block_on(blocks.next()));
        test::settle(driven);
        CHECK(open_now() <= 4);
    }
    driven.block_on(blocks.close());
    CHECK(test::eventually([&] { return open_now() == 0; }));
}
#endif

TEST_CASE("a chosen key that none of several JSON files has is an error, as it is for one file") {
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.columns = {"a", "b"};
    const auto read = [&](const std::string& last) {
        const folder_of_files files{{"{\"a\":1}\n", "", "{\"a\":2}\n", last}};
        return test::context().block_on(mr::read_table(files.all(), options));
    };
    CHECK(test::mentions(test::message_of<mr::parse_error>([&] { read("{\"a\":3}\n"); }),
                         "names \"b\", but no row has that key"));
    CHECK(read("{\"b\":3}\n").notices().empty());
    CHECK(read("{\"b\":null}\n").row_count() == 3);

    // Past the sample, a key that holds only nulls leaves no trace, so the read goes on.
    const std::string many = test::repeat("{\"a\":3}\n", 20'000);
    CHECK(read(many + "{\"b\":3}\n").notices().empty());
    const mr::table doubted = read(many + "{\"b\":null}\n");
    REQUIRE(doubted.notices().size() == 1);
    CHECK(test::mentions(doubted.notices().front(), "names \"b\", but no row has a value"));
}
