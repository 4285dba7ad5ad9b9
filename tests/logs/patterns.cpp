#include "logs/support.hpp"

namespace {

using test::by_pattern;
using test::log_table;
using test::mentions;

const std::string common_line = R"(192.0.2.7 - ann lee [10/Mar/2024:13:55:36 -0700] "GET /\x22a\x22 \" \\" 304 -)";

} // namespace

TEST_CASE("a field ends at the first match of the text after it, and the last takes the rest") {
    const auto [pattern, line, values] = GENERATE(table<const char*, const char*, std::vector<std::string>>({
        {"{a} [{b}] {c}", "x y [z] w [v] u", {"x y", "z", "w [v] u"}},
        {"<{a}>{b};", "<>p;q; ", {"<null>", "p;q"}},
        {"{a} {} {b}", "\"x - y\"", {"\"x", "y\""}},
        {"{{{a}}} {b}", "{k} \\n-", {"k", "\\n-"}},
        {"{a:2}{:1}{b:3}|{c}", "\xC3\xA9 #  \xE6\x9D\xB1|z", {"\xC3\xA9", "\xE6\x9D\xB1", "z"}},
        {"{a:3}{b:9}", "abcde", {"abc", "de"}},
        {"{a:3}{b:9}", "abc", {"abc", "<null>"}},
    }));
    const test::outcome read = log_table(line + std::string{"\r\n"}, by_pattern(pattern));
    CHECK(read.values == test::rows{values});
}

TEST_CASE("a line that does not fit its pattern says where it stops fitting") {
    const auto [pattern, good, bad, why] = GENERATE(table<const char*, const char*, const char*, const char*>({
        {"[{a}]", "[x]", "x]", "does not start with \"[\""},
        {"{a} [{b}]", "x [y]", "x y", "{a} is not followed by \" [\""},
        {"{a:2}{b:2}{c:2}", "aabbcc", "aab", "ends within {b}"},
        {"{a:2}", "aa  ", "aab", "goes on with \"b\""},
    }));
    const test::outcome read = log_table(std::string{good} + '\n' + bad + '\n', by_pattern(pattern));
    CAPTURE(read.error);
    CHECK((mentions(read.error, why) && read.error_line == 2));
}

TEST_CASE("with ragged, a line may end before its last field") {
    mr::table_options options = by_pattern("{a:2}{b} - {c}");
    options.ragged = true;
    CHECK(log_table("x\nxxy\nxxy - z\n", options).values ==
          test::rows{{"x", "<null>", "<null>"}, {"xx", "y", "<null>"}, {"xx", "y", "z"}});
}

TEST_CASE("a pattern that cannot work is refused before anything is read") {
    const auto read = [](const mr::table_options& options) {
        return test::message_of<mr::usage_error>(
            [&] { test::context().block_on(mr::read_table(test::text("x\n"), options)); });
    };
    const auto [pattern, why] = GENERATE(table<const char*, const char*>({
        {"combind", "is combined, common, or"},
        {"{a}{b}", "where {a} ends"},
        {"{a} {a}", "twice"},
        {"{a", "without its partner"},
        {"{a:int}", "only a width"},
    }));
    CHECK(mentions(read(by_pattern(pattern)), why));
    mr::table_options options = by_pattern("{a}");
    options.delimiter = ';';
    CHECK(mentions(read(options), "delimiter cannot be used with pattern"));
}

TEST_CASE("an access log has the same types whatever its first lines hold") {
    const std::string types =
        "client:string,ident:string,user:string,time:timestamp(utc),request:string,status:int64,bytes:int64";
    CHECK(log_table("", by_pattern("common")).types == types);
    const test::outcome read = log_table(common_line, by_pattern("common"));
    CHECK(read.types == types);
    REQUIRE(read.values.size() == 1);
    std::vector<std::string> row = read.values[0];
    row.erase(row.begin() + 3);
    CHECK(row == std::vector<std::string>{"192.0.2.7", "<null>", "ann lee", R"(GET /"a" " \)", "304", "<null>"});
}

TEST_CASE("an access log with more fields is refused until the pattern names them") {
    const std::string line = common_line + R"( "" "a\x22b" "198.51.100.1" 0.25)";
    CHECK(mentions(log_table(line, by_pattern("combined")).error, "name more fields after the pattern"));
    mr::table_options options = by_pattern("combined \"{forwarded}\" {seconds}");
    options.columns = {"referer", "agent", "forwarded", "seconds"};
    const test::outcome read = log_table(line, options);
    CHECK(read.types == "referer:string,agent:string,forwarded:string,seconds:float64");
    CHECK(std::vector(read.values.at(0).begin(), read.values[0].end() - 1) ==
          std::vector<std::string>{"", "a\"b", "198.51.100.1"});
}

TEST_CASE("a bad value has its line, field and offset, also after an escape") {
    mr::table_options options = by_pattern("common");
    options.schema = mr::schema::from_string("request:int64");
    options.skip_rows = 1;
    options.header = true;
    const std::string input = "title\nnames\n" + common_line;
    const test::outcome read = log_table(input, options);
    CHECK(std::tuple{read.error_line, read.error_field, read.error_offset} == std::tuple{3U, 5U, input.find("GET")});
}
