#include "jsonl/support.hpp"

TEST_CASE("invalid JSON is an error with its line and column, wanted or not") {
    const auto [value, column, cause] = GENERATE(table<const char*, int, const char*>({
        {"[tru]", 13, "a value is expected"},
        {"01", 13, "leading zero"},
        {"1.", 14, "lacks a digit"},
        {R"("\x")", 13, "escape"},
        {R"("\ud83c!")", 13, "surrogate"},
        {"\"a\tb\"", 14, "control character"},
        {"\"\xE9\"", 13, "not UTF-8"},
        {"\"open", 18, "not closed"},
        {"[1,]", 15, "a value is expected"},
        {"{\"a\" 1}", 17, "colon"},
        {"1}x{\"n\":1", 14, "more follows"},
    }));
    mr::table_options options;
    if (GENERATE(false, true)) options.columns = {"n"};
    test::with_each_kernel([&] {
        const auto seen =
            test::json_stream(std::string{"{\"n\":1,\"x\":1}\r\n{\"n\":2,\"x\":"} + value + "}\r\n{\"n\":3}", options);
        CAPTURE(seen.error);
        CHECK(test::mentions(seen.error, "line 2, column " + std::to_string(column) + ':'));
        CHECK(test::mentions(seen.error, cause));
        CHECK(seen.error_offset == 14U + static_cast<unsigned>(column));
        CHECK(seen.values.size() == 1);
    });
}

TEST_CASE("a broken JSON line costs that line alone") {
    mr::table_options options;
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = GENERATE(0U, 5U);
    const auto seen = test::json_table(
        "{\"n\":1}\n{\"n\":2,\"l\":[1,\"cut\r\n{\"n\":3}\nrestarting\n[4]\n{\"n\":\"\xFF\"}\n{\"n\":5}", options);
    CHECK(seen.values == test::rows{{"1"}, {"3"}, {"5"}});
    CHECK(seen.rejects == std::vector<std::string>{"2:0:syntax:{\"n\":2,\"l\":[1,\"cut", "4:0:syntax:restarting",
                                                   "5:0:value:[4]", "6:0:encoding:{\"n\":\"\xFF\"}"});
}

TEST_CASE("a bad JSON value is null or costs its row, as on_error says") {
    const std::string input = "{\"k\":1,\"l\":[1,\"x\",3]}\n{\"l\":[4]}\n{\"k\":3,\"l\":[5]}\n";
    mr::table_options options;
    options.schema = mr::schema::from_string("l:list<int64>");
    CHECK(test::mentions(test::json_table(input, options).error, R"(line 1, column 15: "x" in "l[]" is not an int64)"));
    options.on_error = mr::on_error::skip;
    CHECK(test::json_table(input, options).values == test::rows{{"<null>", "[4]"}, {"3", "[5]"}});
    options.on_error = mr::on_error::null;
    options.required = {"k"};
    const auto seen = test::json_table(input, options);
    CHECK(seen.values == test::rows{{"1", "[1,<null>,3]"}, {"3", "[5]"}});
    CHECK(seen.rejects.size() == 2);
}

TEST_CASE("the rejects of one JSON row do not each copy all of it") {
    mr::table_options options;
    options.schema = mr::schema::from_string("l:list<int64>");
    options.on_error = mr::on_error::null;
    const std::string row = "{\"l\":[" + test::repeat("true,", 3000) + "1]}";
    const mr::table read = test::context().block_on(mr::read_table(test::text(row), test::as_json(options)));
    std::size_t bytes = 0;
    for (const mr::batch& rows : read.batches()) {
        for (const mr::reject& bad : rows.rejects()) bytes += bad.raw.size();
    }
    CHECK(bytes >= row.size());
    CHECK(bytes < 65 * row.size());
}

TEST_CASE("JSON may nest exactly as deep as max_depth") {
    const auto nested = [](std::size_t levels) {
        return "{\"n\":1,\"v\":" + test::repeat("[", levels - 1) + test::repeat("]", levels - 1) + "}\n";
    };
    mr::table_options options;
    options.max_depth = GENERATE(3U, 256U, 20'000U);
    if (GENERATE(false, true)) options.columns = {"n"};
    CHECK(test::json_table(nested(options.max_depth), options).values.size() == 1);
    CHECK(test::mentions(test::json_table(nested(options.max_depth + 1), options).error, "max_depth"));
}

TEST_CASE("a JSON record that is too long is refused, however the input is cut") {
    mr::table_options options;
    options.max_record_bytes = 20;
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = GENERATE(0U, 7U);
    const std::string fitting = R"({"s":"012345678901"})";
    const std::string longer = "{\"s\":\"" + std::string(GENERATE(13U, 5000U), 'x') + "\"}";
    const std::string lines = fitting + '\n' + longer + '\n';
    const std::string array = '[' + fitting + ",\n" + longer + ']';
    for (const std::string& input : {lines, array}) {
        const auto seen = test::json_stream(input, options);
        CHECK(seen.values.size() == 1);
        CHECK(test::mentions(seen.error, "line 2, column 1: the record is longer than 20 bytes"));
    }
}
