#include "structs/support.hpp"

namespace {

struct reading {
    std::uint8_t level = 0;
    std::optional<test::severity> kind;
    std::optional<double> weight;
    bool operator==(const reading&) const = default;
};
BOOST_DESCRIBE_STRUCT(reading, (), (level, kind, weight))

struct station {
    std::vector<reading> readings;
    std::map<std::string, reading> latest;
};
BOOST_DESCRIBE_STRUCT(station, (), (readings, latest))

template <class T>
std::string refusal_of(const std::string& json) {
    return test::message_of<mr::parse_error>([&] { test::member_from<T>(json); });
}

/// The same seven rows in either format. All but the first and the last have a bad value.
std::string dirty_readings(bool as_json) {
    if (!as_json) return "level,kind,weight\n1,info,\n300,info,\n3,loud,\n4,,heavy\nx,,\n,error,\n7,error,0.5\n";
    return "\n{\"level\":1,\"kind\":\"info\"}\n{\"level\":300}\n{\"level\":3,\"kind\":\"loud\"}\n"
           "{\"level\":4,\"weight\":\"heavy\"}\n{\"level\":\"x\"}\n{\"level\":null}\n"
           "{\"level\":7,\"kind\":\"error\",\"weight\":0.5}\n";
}

std::vector<std::uint64_t> lines_of(const std::vector<mr::reject>& rejects) {
    std::vector<std::uint64_t> lines;
    lines.reserve(rejects.size());
    for (const mr::reject& each : rejects) lines.push_back(each.line);
    return lines;
}

} // namespace

TEST_CASE("a value that does not fit its member is a bad value that says why") {
    using test::contains;
    CHECK_THAT(refusal_of<std::uint8_t>("300"),
               contains("line 1, column 6: in \"v\", 300 does not fit") && contains("0 to 255"));
    CHECK_THAT(refusal_of<unsigned>("-1"), contains("-1 does not fit"));
    CHECK_THAT(refusal_of<test::severity>("\"loud\""),
               contains("\"loud\" is not one of \"debug\", \"info\", \"error\""));
    CHECK_THAT((refusal_of<std::array<int, 2>>("[1]")), contains("has 1 item, and its array needs 2"));
    CHECK_THAT(refusal_of<std::chrono::sys_seconds>("\"2024-03-01T00:00:00.5Z\""), contains("more precise"));
    CHECK_THAT(refusal_of<std::optional<test::version>>("12"), contains("cell_traits"));
    CHECK_THAT(refusal_of<std::vector<bool>>("[true,null]"), contains("column 12: in \"v[1]\", the value is missing"));
    using counts = std::map<std::string, std::int8_t>;
    CHECK_THAT(refusal_of<counts>("[]"), contains("[] is not an object"));
    CHECK_THAT(refusal_of<counts>(R"({"a":1,"b":"x"})"), contains("column 17: in \"v.b\""));
    CHECK_THAT(refusal_of<station>(R"({"readings":[{},{"level":256}]})"),
               contains("column 31: in \"v.readings[1].level\""));
    CHECK_THAT(refusal_of<station>(R"({"latest":{"k":{"level":256}}})"),
               contains("column 30: in \"v.latest.k.level\""));
}

TEST_CASE("a member's bad values follow on_error, in file order among the decoder's own") {
    const bool as_json = GENERATE(false, true);
    mr::table_options options;
    options.chunk_bytes = GENERATE(0U, 16U);
    const std::string input = dirty_readings(as_json);
    const reading first{1, test::severity::info, {}};
    const reading last{7, test::severity::error, 0.5};

    CHECK_THAT(test::message_of<mr::parse_error>([&] { test::structs_from<reading>(input, options); }),
               test::contains(as_json ? "line 3, column 10: in \"level\", 300" : "line 3, field 1 (\"level\"): 300"));

    options.on_error = mr::on_error::skip;
    const auto skipped = test::streamed<reading>(input, options);
    CHECK(skipped.rows == std::vector{first, last});
    REQUIRE(lines_of(skipped.rejects) == std::vector<std::uint64_t>{3, 4, 5, 6, 7});
    CHECK(skipped.rejects[1].raw == (as_json ? "{\"level\":3,\"kind\":\"loud\"}" : "3,loud,"));
    CHECK(skipped.rejects[1].offset == input.find(as_json ? "\"loud" : "loud"));

    options.on_error = mr::on_error::null;
    const auto nulled = test::streamed<reading>(input, options);
    CHECK(nulled.rows == std::vector<reading>{first, {3, {}, {}}, {4, {}, {}}, last});
    CHECK(lines_of(nulled.rejects) == std::vector<std::uint64_t>{3, 4, 5, 6, 7});

    options.max_rows = 2;
    CHECK(lines_of(test::streamed<reading>(input, options).rejects) == std::vector<std::uint64_t>{3, 4});
    options.max_rows = mr::unlimited;
    options.max_errors = 1;
    CHECK_THAT(test::message_of<mr::parse_error>([&] { test::streamed<reading>(input, options); }),
               test::contains("line 4") && test::contains("max_errors"));
}

TEST_CASE("the rows before a member's bad value are delivered, and none after max_rows is looked at") {
    mr::table_options options;
    options.max_rows = 1;
    CHECK(test::structs_from<reading>(dirty_readings(GENERATE(false, true)), options).size() == 1);
}

TEST_CASE("a member's bad value is found in an array of rows") {
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.on_error = mr::on_error::skip;
    const auto read = test::streamed<reading>("[{\"level\":\"x\"},\n{\"level\":1},{\n\"level\":999}]", options);
    CHECK(read.rows.size() == 1);
    CHECK(lines_of(read.rejects) == std::vector<std::uint64_t>{1, 3});
}

TEST_CASE("unknown_columns catches a misspelt key at any depth, and a misspelt column") {
    const auto [input, name] = GENERATE(table<const char*, const char*>({
        {"{\"readings\":[]}\n{\"raedings\":[]}\n", "line 2, column 2: the key \"raedings\" is unknown"},
        {"{\"readings\":[{\"levle\":1}]}\n", "the key \"readings[].levle\" is unknown"},
        {"{\"latest\":{\"any\":{\"levle\":1}}}\n", "levle"},
        {"readings,latest,note\n[],{},x\n", "the column \"note\" is unknown"},
        {"readings,latest\n\"[{\"\"levle\"\":1}]\",{}\n", "levle"},
    }));
    mr::table_options options;
    CHECK_FALSE(test::structs_from<station>(input, options).empty());
    options.unknown_columns = mr::unknown_columns::fail;
    const std::string text = input;
    CHECK_THAT(test::message_of<mr::parse_error>([&] { test::structs_from<station>(text, options); }),
               test::contains(name));
}

TEST_CASE("unknown_columns holds a table to its schema") {
    mr::table_options options;
    options.unknown_columns = mr::unknown_columns::fail;
    options.schema = mr::schema::from_string("a:int64");
    CHECK(test::table_of(test::text("{\"a\":1}\n"), options).values == test::rows{{"1"}});
    CHECK_THAT(test::table_of(test::text("{\"a\":1,\"b\":2}\n"), options).error, test::contains("\"b\" is unknown"));
    CHECK_THAT(test::table_of(test::text("a,b\n1,2\n"), options).error, test::contains("\"b\" is unknown"));
}

TEMPLATE_TEST_CASE("a number that is too large for its floating-point member is a bad value", "", float, double) {
    using row = test::holding<TestType>;
    using limits = std::numeric_limits<TestType>;
    constexpr bool is_float = std::same_as<TestType, float>;
    const auto from_csv = [](const std::string& cell) {
        const std::string text = "v\n" + test::repeat(cell + '\n', 70); // More than the kernels take at once.
        return test::structs_from<row>(text, {}, mr::column_member{"v", &row::v}).at(69).v;
    };
    const std::vector<std::string> too_large{is_float ? "1e39" : "1e999", is_float ? "-3.5e38" : "-1.8e308",
                                             is_float ? "123456789012345678.5e+22" : std::string(310, '9')};
    for (const std::string& number : too_large) {
        CAPTURE(number);
        CHECK_THROWS_AS(from_csv(number), mr::parse_error);
        CHECK_THAT(refusal_of<TestType>(number), test::contains("in \"v\""));
        CHECK_THROWS_AS(test::member_from<TestType>('"' + number + '"'), mr::parse_error);
        CHECK_THROWS_AS((test::member_from<std::map<std::string, TestType>>("{\"k\":" + number + '}')),
                        mr::parse_error);
    }
    const std::string largest = is_float ? "3.4028235e38" : "1.7976931348623157e308";
    CHECK(from_csv(largest) == limits::max());
    CHECK(test::member_from<TestType>(largest) == limits::max());
    CHECK(from_csv("inf") == limits::infinity());
    CHECK(test::member_from<TestType>("-Infinity") == -limits::infinity());
}
