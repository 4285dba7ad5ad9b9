#include "logs/support.hpp"

namespace {

using test::as_logfmt;
using test::log_table;
using test::mentions;

struct served {
    int status = 200;
    std::optional<std::uint8_t> tries = 1;
    bool operator==(const served&) const = default;
};

} // namespace

TEST_CASE("logfmt has a column for each key, typed as in CSV") {
    const test::outcome read = log_table(
        "n=1 zip=01234 ms=2 ok=true\r\n\n \t\n  ms=\"1.5\"\tn=2 url=/a?b=\"c\" fast\nn= url=\"\"", as_logfmt());
    CHECK(read.types == "n:int64,zip:string,ms:float64,ok:bool,url:string,fast:bool");
    REQUIRE(read.values.size() == 3);
    CHECK(read.values[1][4] == "/a?b=\"c\"");
    CHECK(read.values[1][5] == read.values[0][3]);
    CHECK(read.values[2] == std::vector<std::string>{"<null>", "<null>", "<null>", "<null>", "", "<null>"});
}

TEST_CASE("logs that were joined with their byte order marks read as one") {
    CHECK(log_table(test::repeat("\xEF\xBB\xBFn=1\n", 2), as_logfmt()).values == test::rows{{"1"}, {"1"}});
}

TEST_CASE("a quoted value has the escapes that Go writes") {
    const auto [written, meant] = GENERATE(table<const char*, const char*>({
        {R"("a \"b\" \\")", "a \"b\" \\"},
        {R"(" \t\n\a ")", " \t\n\a "},
        {R"("\u00e9\U0001F600\ud83d\ude00")", "\xC3\xA9\xF0\x9F\x98\x80\xF0\x9F\x98\x80"},
        {R"("\xc3\xa9 \xe9 \xc3")", "\xC3\xA9 \\xe9 \\xc3"},
        {R"("C:\Users\x \ud800")", R"(C:\Users\x \ud800)"},
        {R"(bare\n)", R"(bare\n)"},
    }));
    CHECK(log_table(std::string{"v="} + written + " n=1\n", as_logfmt()).values == test::rows{{meant, "1"}});
}

TEST_CASE("a line that is not logfmt costs only itself, and adds no column") {
    const auto [line, why] = GENERATE(table<std::string, const char*>({
        {"x=1 msg=\"cut", "never closed"},
        {"x=\"a\"b", "follows a closing quote"},
        {"x=1 \"a\"", "outside a value"},
        {"x=1 =2", "no key"},
        {"goroutine 1 [running]:", "no key=value"},
        {"x=caf\xE9", "UTF-8"},
    }));
    mr::table_options options = as_logfmt();
    const std::string input = "n=1\n" + line + "\nn=3\n";
    const test::outcome failed = test::batches_of(test::text(input), options);
    CHECK((mentions(failed.error, why) && failed.error_line == 2 && failed.values == test::rows{{"1"}}));
    options.on_error = mr::on_error::skip;
    const test::outcome read = log_table(input, options);
    CHECK(read.values == test::rows{{"1"}, {"3"}});
    CHECK((read.rejects.size() == 1 && read.rejects[0].ends_with(line)));
}

TEST_CASE("a key or a type that comes after the sample widens a table, and a stream only if that is allowed") {
    const std::string input = test::repeat("n=1\n", 10'100) + "n=2.5 late=7\nlate=x\n";
    mr::table_options options = as_logfmt();
    options.chunk_bytes = 4096;
    const test::outcome whole = log_table(input, options);
    CHECK(whole.types == "n:float64,late:string");
    REQUIRE(whole.values.size() == 10'102);
    CHECK((whole.values[0][1] == "<null>" && whole.values[10'100][1] == "7"));

    const test::outcome refused = test::batches_of(test::trickle(input, 5000), options);
    CHECK((refused.error_line == 10'101 && refused.values.size() == 10'100));
    options.allow_schema_change = true;
    CHECK(test::batches_of(test::trickle(input, 5000), options).values.back() == whole.values.back());
}

TEST_CASE("keys that are data are refused, unless some are chosen") {
    std::string input;
    for (int row = 0; row < 3000; ++row) input += "n=1 user" + std::to_string(row) + "=1\n";
    mr::table_options options = as_logfmt();
    CHECK(mentions(log_table(input, options).error, "more than 1024 different keys"));
    CHECK(mentions(log_table(test::repeat("n=1\n", 10'100) + input, options).error, "more than 1024 different keys"));
    options.columns = {"n"};
    CHECK(log_table(input, options).values.size() == 3000);
}

TEST_CASE("the options about columns and values hold in logfmt") {
    const std::string input = "# started\na=1 b=x b=y c=[1,2]\nb=NONE a=q\nc=[]\nthe end\n";
    mr::table_options options = as_logfmt();
    options.comment = '#';
    options.skip_footer = 1;
    options.columns = {"B", "c", "a"};
    options.schema = mr::schema::from_string("a:int32,c:list<int64>");
    options.null_words = {"NONE"};
    options.required = {"c"};
    options.on_error = mr::on_error::null;
    const test::outcome read = log_table(input, options);
    CHECK(read.types == "B:string,c:list<int64>,a:int32");
    CHECK((read.values.size() == 2 && read.values[0][0] == "y" && read.rejects.size() == 1));
    CHECK(mentions(read.notices.at(0), "line 2: the key \"b\" is repeated"));
    options.columns = {"c", "d"};
    CHECK(mentions(log_table(input, options).error, "\"d\", but no line has that key"));
}

TEST_CASE("logfmt fills structs, which keep their defaults for absent keys") {
    const auto shape =
        mr::members(mr::column_member{"status", &served::status}, mr::column_member{"tries", &served::tries});
    mr::table_options options = as_logfmt();
    const auto read = [&](std::string input) {
        return test::context().block_on(mr::read_rows<served>(test::text(std::move(input)), options, shape));
    };
    CHECK(read("status=404 other=1\ntries=\ntries=3\n") == std::vector<served>{{404, 1}, {200, {}}, {200, 3}});
    CHECK(
        mentions(test::message_of<mr::parse_error>([&] { read("status=1\ntries=300\n"); }), "line 2 (\"tries\"): 300"));
    options.unknown_columns = mr::unknown_columns::fail;
    CHECK(mentions(test::message_of<mr::parse_error>([&] { read("stauts=1\n"); }), "\"stauts\" is unknown"));
}

TEST_CASE("files of logfmt are known by their names, and may have different keys") {
    const test::temporary_file first{"a=1\n", u8".logfmt"};
    const test::temporary_file second{"b=x a=2\n", u8".logfmt"};
    const mr::source both = mr::source::files(std::vector{first.path, second.path});
    CHECK(test::table_of(both).values == test::rows{{"1", "<null>"}, {"2", "x"}});
    CHECK(test::batches_of(both).values == test::rows{{"1", "<null>"}, {"2", "x"}});
    CHECK(test::records_of(second.path).values == test::rows{{"b=x a=2"}});
    CHECK_THROWS_AS(test::context().block_on(mr::write_table(first.path, mr::table{})), mr::usage_error);
}
