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
        {"][{}]", "more follows"},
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
