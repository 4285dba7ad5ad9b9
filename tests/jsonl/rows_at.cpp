#include "jsonl/support.hpp"

namespace {

mr::table_options with_rows_at(const char* path, std::size_t chunk_bytes = 0) {
    mr::table_options options;
    options.rows_at = path;
    options.chunk_bytes = chunk_bytes;
    return options;
}

} // namespace

TEST_CASE("rows_at reads the items of the array that it names, in each value of the input") {
    const auto [path, input] = GENERATE(table<const char*, const char*>({
        {"data", R"({"kind":"[{\"","data":[{"k":1},{"k":"]}"}],"next":{"data":[{"k":9}]}})"},
        {"a.b", "{\n \"b\": [{\"k\":9}],\n \"a\": {\"n\": [1.5e3, true, {}], \"\\u0062\": "
                "[\n{\"k\":1},\n{\"k\":\"]}\"}\n]}}\n"},
        {"a.b", R"({"a":{"c":[]},"a.b":[{"k":1},{"k":"]}"}]})"},
        {"data", "{\"data\":[{\"k\":1}]}\n{\"data\":[]}{\"data\":null}\n{\"data\":[{\"k\":\"]}\"}],\"é\":\"é\"}"},
        {"1", R"([{"page":1},[{"k":1},{"k":"]}"}]])"},
    }));
    const mr::table_options options = with_rows_at(path, GENERATE(0U, 1U, 2U, 9U));
    const auto seen = test::batches_of(test::trickle(input, 5), options);
    CAPTURE(input, seen.error);
    CHECK(seen.error.empty());
    CHECK(seen.values == test::rows{{"1"}, {"\"]}\""}});
}

TEST_CASE("what stands around the rows may be longer than a record") {
    mr::table_options options = with_rows_at("data", 1000);
    options.max_record_bytes = 100;
    options.schema = mr::schema::from_string("k:int64");
    const std::string filler =
        "{\"s\":\"" + test::repeat(R"(\ud83c\udf0ax)", 2000) + "\",\"l\":[" + test::repeat("1,", 9000) + "2]}";
    const auto seen = test::batches_of(
        test::trickle("{\"a\":" + filler + ",\"data\":[{\"k\":1}],\"z\":" + filler + '}', 999), options);
    CHECK(seen.error.empty());
    CHECK(seen.values == test::rows{{"1"}});
}

TEST_CASE("a fault around the rows ends the read after them, with its line") {
    const auto [rest, cause] = GENERATE(table<const char*, const char*>({
        {"", "never closed"},
        {"]", "never closed"},
        {"],\"a\":tru}", "invalid JSON"},
        {"],\"a\":\"\\x\"}", "invalid JSON"},
        {"],}", "invalid JSON"},
        {"]]", "invalid JSON"},
        {"] \"a\":1}", "invalid JSON"},
        {"]}{\"error\":\"busy\"}", "no such array"},
    }));
    const auto seen = test::batches_of(test::text(std::string{"{\"data\":[\n{\"k\":1}"} + rest),
                                       with_rows_at("data", GENERATE(0U, 1U)));
    CAPTURE(rest, seen.error);
    CHECK(seen.values.size() == 1);
    CHECK((seen.error_line == 2 && test::mentions(seen.error, cause)));
}

TEST_CASE("an object that holds an array of rows gets the advice to name that array") {
    const std::string input =
        "{\"tags\":[{}],\"result\":{\"items\":[\n" + test::repeat("{\"k\":1},\n", 500) + "{\"k\":2}]}}\n";
    const std::string advice = "set rows_at to 'result.items'";
    CHECK(test::mentions(test::table_of(test::text(input)).notices.at(0), advice));
    CHECK(test::table_of(test::text(input + input)).notices.empty());
    CHECK(test::mentions(test::table_of(test::text(input), with_rows_at("items")).error, advice));
    mr::table_options small;
    small.max_record_bytes = 1000;
    CHECK(test::mentions(test::table_of(test::text(input), small).error, advice));
}

TEST_CASE("the parts of a file hold each row under rows_at once") {
    std::string input = "{\"n\":60,\"a\":{\"rows\":[\n";
    for (int row = 1; row <= 60; ++row)
        input += "{\"k\":" + std::to_string(row) + (row < 60 ? "},\n" : "}\n],\"z\":[1]}}\n");
    const test::temporary_file file{input};
    mr::table_options options = with_rows_at("a.rows");
    const auto points = test::context().block_on(mr::split_points(file.path, 4, options));
    test::rows joined;
    for (std::size_t part = 0; part < 4; ++part) {
        options.byte_range = {points[part], points[part + 1]};
        const auto seen = test::table_of(file.path, options);
        CHECK((seen.error.empty() && seen.values.size() < 20));
        joined.insert(joined.end(), seen.values.begin(), seen.values.end());
    }
    CHECK(joined == test::table_of(file.path, with_rows_at("a.rows")).values);
    CHECK(joined.size() == 60);
}
