#include "jsonl/support.hpp"

namespace {

const test::rows& two_bins() {
    static const test::rows rows{{"1", "],{\"\\"}, {"2", "<null>"}};
    return rows;
}

constexpr std::string_view first_bin = R"({"bin":1,"memo":"],{\"\\"})";

} // namespace

TEST_CASE("JSON reads the same however it was saved") {
    const std::string first{first_bin};
    const std::string input = GENERATE_COPY(
        first + "\n{\"bin\":2}", "\xEF\xBB\xBF" + first + "\r\n{\"bin\":2}\r\n", first + "\r{\"bin\":2}\r",
        first + "\r\r\n{\"bin\":2}\r\r\n", "\n \n" + first + " \n\n\t{ \"memo\" : null , \"\\u0062in\" : 2 }\n\n",
        '[' + first + ",{\"bin\":2}]", "\n[\r\n  " + first + ",\r\n  {\r\n    \"bin\": 2\r\n  }\r\n]\r\n",
        "{\n" + first.substr(1) + "\n{\n  \"bin\": 2\n}\n");
    mr::table_options options;
    options.chunk_bytes = GENERATE(0U, 1U, 2U, 7U);
    const auto seen = test::json_table(input, options);
    CAPTURE(input, seen.error);
    CHECK(seen.values == two_bins());
}

TEST_CASE("the format follows the option, the name or the first line") {
    CHECK(test::table_of(test::text("\n{\"a\":1,\"b\":2}\n")).types == "a:int64,b:int64");
    CHECK(test::table_of(test::text("{a},b\n1,2\n")).types == "{a}:int64,b:int64");
    CHECK(test::table_of(test::text("{\"a\":\"" + std::string(100'000, 'x') + "\"}")).types == "a:string");
    const test::temporary_file named{"[{\"a\":1}]", u8".NDJSON"};
    CHECK(test::table_of(named.path).types == "a:int64");
    mr::table_options options;
    options.format = mr::format::csv;
    CHECK(test::table_of(test::text("{}\n1\n"), options).types == "{}:int64");
}

TEST_CASE("a broken array ends the read at the fault, after the rows before it") {
    const auto [rest, cause] = GENERATE(table<const char*, const char*>({
        {"", "never closed"},
        {",", "never closed"},
        {",]", "a value is expected"},
        {" {}]", "a comma or ] is expected"},
        {",{\"n\":\"open}]", "not closed"},
        {"],[{}]", "more follows"},
    }));
    mr::table_options options;
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = GENERATE(0U, 1U);
    const auto seen = test::batches_of(test::text(std::string{"[\n{\"n\":1}"} + rest), test::as_json(options));
    CAPTURE(seen.error);
    CHECK(seen.values.size() == 1);
    CHECK((seen.error_line == 2 && test::mentions(seen.error, cause)));
}

TEST_CASE("JSON lines can be skipped at the start, at the end and by a mark") {
    mr::table_options options;
    options.skip_rows = 1;
    options.skip_footer = 1;
    options.comment = "//";
    options.keep_empty_rows = true;
    options.chunk_bytes = GENERATE(0U, 3U);
    const std::string input = "title\r\n// note\r\n{\"n\":1}\r\n\r\n{\"n\":2}\r\n2 rows\r\n\r\n// end";
    CHECK(test::table_of(test::text(input), options).values == test::rows{{"1"}, {"<null>"}, {"2"}});
    options.max_rows = 1;
    CHECK(test::table_of(test::text(input), options).values == test::rows{{"1"}});
}

TEST_CASE("the parts of a JSON file hold each row once, and keep its lines") {
    const bool is_array = GENERATE(false, true);
    std::string input = is_array ? "[" : "";
    for (int row = 1; row <= 60; ++row) {
        input += " {\"n\":" + (row % 9 == 0 ? "[]" : std::to_string(row)) + R"(,"s":"},{"})";
        input += !is_array || row == 60 ? "\n" : row % 2 == 0 ? ",\n" : ",";
    }
    const test::temporary_file file{input + (is_array ? "]" : ""), u8".json"};
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64");
    options.on_error = mr::on_error::skip;
    const auto whole = test::table_of(file.path, options);
    REQUIRE((whole.values.size() == 54 && whole.rejects.size() == 6));
    const auto points = test::context().block_on(mr::split_points(file.path, GENERATE(3U, 100U), options));
    CHECK(points[1].offset < input.size() / 2);
    test::outcome joined;
    for (std::size_t part = 0; part + 1 < points.size(); ++part) {
        options.byte_range = {points[part], points[part + 1]};
        const mr::table rows = test::context().block_on(mr::read_table(file.path, options));
        for (const mr::batch& each : rows.batches()) joined.add(each);
    }
    CHECK(joined.values == whole.values);
    CHECK(joined.rejects == whole.rejects);
}

TEST_CASE("each JSON file of a source has its own line ends") {
    const auto two_rows = [](const std::string& end) { return "{\"a\":1}" + end + "{\"a\":2}" + end; };
    const test::temporary_file first{two_rows(GENERATE("\n", "\r\n", "\r")), u8".json"};
    const test::temporary_file second{two_rows(GENERATE("\n", "\r\n", "\r")), u8".json"};
    const auto both = mr::source::files({first.path, second.path});
    CHECK(test::table_of(both).values == test::rows{{"1"}, {"2"}, {"1"}, {"2"}});
    CHECK(test::batches_of(both).values == test::rows{{"1"}, {"2"}, {"1"}, {"2"}});
}

TEST_CASE("any sequence of JSON values is read, under any name and wherever its line ends are") {
    const std::string first{first_bin};
    const std::string input =
        GENERATE_COPY(first + "{\"bin\":2}", first + " {\"bin\":2}\n", '[' + first + "]\n[]\n[\n{\"bin\":2}]\n",
                      "[]\n[" + first + ",{\"bin\":2}]", first + "\n{\"bin\"\n:\n2\n,\n\"memo\":null\n}\n",
                      first + "\r\n{\r\n  \"bin\": 2\r\n}", "{\"bin\":1,\n" + first.substr(9) + "{\"bin\":2}");
    mr::table_options options;
    options.chunk_bytes = GENERATE(0U, 1U, 2U, 7U);
    CAPTURE(input);
    CHECK(test::table_of(test::text(input), options).values == two_bins());
    CHECK(test::batches_of(test::trickle(input, 3), options).values == two_bins());
}

TEST_CASE("a value that spans lines far into a file of lines is a row, and later lines keep their numbers") {
    mr::table_options options;
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = GENERATE(0U, 999U);
    const std::string rest = test::repeat("{\n\"n\":\n2}{\"n\":3}\n", 200) + "{\"n\":\n{\"n\":4}\n{\"n\":5}\n";
    const auto seen = test::json_stream(test::past_json_sample(R"({"n":1})") + rest, options);
    CHECK(seen.values.size() == 10'001 + 400 + 2);
    CHECK(seen.rejects == std::vector<std::string>{"10602:0:syntax:{\"n\":"});
}

TEST_CASE("rows that are arrays or single values get numbered columns") {
    const auto [input, values] = GENERATE(table<const char*, test::rows>({
        {"[1,\"a\"]\n[2]\n", {{"1", "a"}, {"2", "<null>"}}},
        {"[\n1,\n\"a\"\n]\n[2,\"b\"]", {{"1", "a"}, {"2", "b"}}},
        {"[[1,\"],\"],\n [2,\"b\"]]", {{"1", "],"}, {"2", "b"}}},
        {"[\"a,\\\"\", \"b\",null]", {{"a,\""}, {"b"}, {"<null>"}}},
        {"1\n22 333\n", {{"1"}, {"22"}, {"333"}}},
    }));
    mr::table_options options;
    options.chunk_bytes = GENERATE(0U, 1U, 4U);
    const auto seen = test::json_table(input, options);
    CAPTURE(input, seen.error);
    CHECK(seen.values == values);
    CHECK(seen.types.starts_with("column_1:"));
}

TEST_CASE("skipping is advised only where it would leave rows") {
    CHECK(test::mentions(test::json_table("{\n{\"k\":1}\n").error, "set on_error to skip"));
    CHECK(test::mentions(test::json_table("\n// exported\n[\n{\"k\":1},\n{\"k\":2}\n]").error, "set skip_rows to 2"));
    for (const char* input : {"{'k': 1}\n{'k': 2}\n", "{\n  \"k\": x\n}\n"}) {
        const std::string error = test::json_table(input).error;
        CHECK((test::mentions(error, "invalid JSON") && !test::mentions(error, "on_error")));
    }
}
