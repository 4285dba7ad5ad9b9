#include "jsonl/support.hpp"

namespace {

std::string json_type_of(std::initializer_list<const char*> values) {
    std::string input;
    for (const char* value : values) input += std::string{"{\"v\":"} + value + "}\n";
    return test::json_table(input).types.substr(2);
}

} // namespace

TEST_CASE("a JSON column gets the narrowest type that keeps what each value says") {
    CHECK(json_type_of({"1", "null", "-9223372036854775808"}) == "int64");
    CHECK(json_type_of({"1", "2.5", "9007199254740992", "NaN", "-Infinity"}) == "float64");
    CHECK(json_type_of({"9007199254740993", "0.5"}) == "json");
    CHECK(json_type_of({"9223372036854775808"}) == "json");
    CHECK(json_type_of({"1e999"}) == "json");
    CHECK(json_type_of({R"("12")", R"("2024-03-01")"}) == "string");
    CHECK(json_type_of({"true", "1"}) == "json");
    CHECK(json_type_of({"null"}) == "string");
    CHECK(json_type_of({"{}"}) == "json");
    CHECK(json_type_of({"[]", R"([{},null,{"km":3}])"}) == "list<struct<km:int64>>");
    CHECK(json_type_of({R"({"a":1,"A":[1,"x"]})"}) == "struct<a:int64,A:list<json>>");
}

TEST_CASE("JSON values arrive as they were written") {
    const std::string line = R"({"s":"\u00e9\ud83c\udf0a\n\"\\\/","n":-1234567890123456789,"x":40.123456789012345,)"
                             R"("l":[[1],[],null],"m":[ 1, { "a b" : "c d" } ],"e":1E2})"
                             "\n";
    test::with_each_kernel([&] {
        const std::vector<std::string> row{"é🌊\n\"\\/",      "-1234567890123456789", "40.123456789012344",
                                           "[[1],[],<null>]", R"([1,{"a b":"c d"}])", "100"};
        CHECK(test::json_table(line + line).values == test::rows{row, row});
    });
}

TEST_CASE("keys and types that come after the sample widen the table") {
    const std::string start =
        test::past_json_sample(R"({"n":1,"u":{"a":1},"l":[],"z":null,"e":{},"id":9007199254740993})");
    const auto seen =
        test::json_table(start + R"({"n":0.5,"u":{"b":"x"},"l":[true],"z":7,"e":{"k":1},"id":0.5,"new":null})");
    CHECK(seen.types ==
          "n:float64,u:struct<a:int64,b:string>,l:list<bool>,z:int64,e:struct<k:int64>,id:json,new:string");
    CHECK(seen.values.front() ==
          std::vector<std::string>{"1", "{a:1,b:<null>}", "[]", "<null>", "{k:<null>}", "9007199254740993", "<null>"});
    CHECK(seen.values.back() ==
          std::vector<std::string>{"0.5", "{a:<null>,b:x}", "[true]", "7", "{k:1}", "0.5", "<null>"});
}

TEST_CASE("a reader that cannot go back names the schema that takes a late key") {
    const std::string input = test::past_json_sample(R"({"u":{"a":1}})") + R"({"u":{"a":2,"b":[1.5]}})";
    const auto refused = test::json_stream(input);
    CHECK(refused.error_line == 10'002);
    CHECK(test::mentions(refused.error, "set schema to 'u.b:list<float64>'"));
    mr::table_options options;
    options.schema = mr::schema::from_string("u.b:list<float64>");
    CHECK(test::json_stream(input, options).values.back()[0] == "{a:2,b:[1.5]}");
}

TEST_CASE("the schema that an error names reads the late row, and loses nothing") {
    const auto [usual, late, hint, values] = GENERATE(table<std::string, std::string, std::string, test::rows>({
        {R"({"a":1})", R"({"a":1.5})", "a:float64", {{"1"}, {"1.5"}}},
        {R"({"a":9007199254740993})", R"({"a":1.5})", "a:json", {{"9007199254740993"}, {"1.5"}}},
        {R"({"a":[9007199254740993]})", R"({"a":[1.5]})", "a[]:json", {{"[9007199254740993]"}, {"[1.5]"}}},
        {R"({"a":1})", R"({"a":1,"A":2})", "a:int64,A:int64", {{"1", "<null>"}, {"1", "2"}}},
        {R"({"u":{"a":1}})", R"({"u":{"x.y":2}})", "u:json", {{R"({"a":1})"}, {R"({"x.y":2})"}}},
        {R"({"u":{"a":1}})", R"({"u.a":7})", "u:json,u.a:int64", {{R"({"a":1})", "<null>"}, {"<null>", "7"}}},
        {R"({"u":{"a":1}})", R"({"u.b":7})", "u:json,u.b:int64", {{R"({"a":1})", "<null>"}, {"<null>", "7"}}},
        {R"({"l":[1]})", R"({"l[]":7})", "l:json,l[]:int64", {{"[1]", "<null>"}, {"<null>", "7"}}},
        {R"({"u":{"a":1},"u.a":2})", R"({"u":{"a":[]}})", "u:json", {{R"({"a":1})", "2"}, {R"({"a":[]})", "<null>"}}},
        {R"({"u":{"a":1},"u.b":2})", R"({"u":{"b":3}})", "u:json", {{R"({"a":1})", "2"}, {R"({"b":3})", "<null>"}}},
    }));
    const std::string input = test::past_json_sample(usual) + late;
    CAPTURE(usual, late);
    CHECK(test::mentions(test::json_stream(input).error, "set schema to '" + hint + '\''));
    mr::table_options options;
    options.schema = mr::schema::from_string(hint);
    const auto seen = test::json_stream(input, options);
    REQUIRE(seen.values.size() == 10'002);
    CHECK(test::rows{seen.values.front(), seen.values.back()} == values);
}

TEST_CASE("objects whose keys are data stay JSON, and wide ones do not") {
    std::string ids;
    std::string wide;
    std::string own_keys;
    for (int id = 0; id < 1100; ++id) {
        const std::string member = "\"u" + std::to_string(id) + "\":1";
        ids += "{\"seen\":{" + member + "}}\n";
        wide += (id == 0 ? "" : ",") + member;
        own_keys += '{' + member + "}\n";
    }
    CHECK(test::json_table(ids).types == "seen:json");
    CHECK(test::json_table(test::past_json_sample(R"({"seen":{"u0":1}})") + ids).types == "seen:json");
    CHECK(test::json_table("{\"w\":{" + wide + "}}").types.ends_with("u1099:int64>"));
    const auto whole = test::json_table(own_keys);
    CHECK(whole.types == "$:json");
    CHECK(whole.values.back()[0] == R"({"u1099":1})");
    CHECK(test::json_table(test::past_json_sample(R"({"u0":1})") + own_keys).types == "$:json");
    CHECK(test::json_table(ids + "{\"seen\":{" + wide + "}}").types.ends_with("u1099:int64>"));
}

TEST_CASE("a schema converts strings and numbers, also inside structs and lists") {
    mr::table_options options;
    options.schema = mr::schema::from_string("at:date,zip:string,u:struct<id:int32>,l[].p:decimal(4,2),absent:bool");
    const auto seen =
        test::json_table(R"({"at":"2024-03-01","zip":1200,"u":{"id":"7","x":1},"l":[{"p":1.5,"q":1}]})", options);
    CHECK(seen.types == "at:date,zip:string,u:struct<id:int32>,l:list<struct<p:decimal(4,2),q:int64>>,absent:bool");
    CHECK(seen.values == test::rows{{"2024-03-01", "1200", "{id:7}", "[{p:1.50,q:1}]", "<null>"}});
}

TEST_CASE("JSON times that all have an offset are UTC") {
    mr::table_options options;
    options.schema =
        mr::schema::from_string("z:timestamp,l:list<timestamp(ns)>,mixed:timestamp,local:timestamp,id:uint64");
    options.date_format = "%d/%m/%Y %H:%M";
    const auto seen =
        test::json_table(R"({"z":"2024-03-01T10:00:00+01:00","l":["1970-01-01T00:00:00.000000001Z"],)"
                         R"("mixed":"2024-03-01T10:00:00Z","local":"02/03/2024 10:00","id":18446744073709551615})"
                         "\n"
                         R"({"z":"","mixed":"2024-03-01T10:00:00"})",
                         options);
    CHECK(seen.types == "z:timestamp(utc),l:list<timestamp(ns,utc)>,mixed:timestamp,local:timestamp,id:uint64");
    CHECK(seen.values.front() == std::vector<std::string>{"2024-03-01T09:00:00", "[1970-01-01T00:00:00.000000001]",
                                                          "2024-03-01T10:00:00", "2024-03-02T10:00:00",
                                                          "18446744073709551615"});
    REQUIRE(seen.notices.size() == 1);
    CHECK(test::mentions(seen.notices[0], "mixed"));
}

TEST_CASE("columns are chosen by their paths") {
    const std::string input = "{\"user\":{\"id\":4,\"n\":\"x\"},\"a.b\":1,\"a\":{\"b\":2}}\n{\"user\":null}\n";
    mr::table_options options;
    options.columns = {"user.id", "a.b", "user", "$"};
    CHECK(test::json_table(input, options).values ==
          test::rows{{"4", "1", "{id:4,n:x}", input.substr(0, input.find('\n'))},
                     {"<null>", "<null>", "<null>", "{\"user\":null}"}});
    options.columns = {"user.di"};
    CHECK(test::mentions(test::json_table(input, options).error, "no row has that key"));
    CHECK(test::json_table(test::past_json_sample("{}") + R"({"user":{"di":true}})", options).types == "user.di:bool");
}

TEST_CASE("a chosen column has the values of its exact key, however late that comes") {
    const auto [name, usual, late] = GENERATE(table<std::string, std::string, std::string>({
        {"ID", R"({"id":"x"})", R"({"id":"y","ID":7})"},
        {"u.id", R"({"u":{"id":1}})", R"({"u.id":7,"u":{"id":2}})"},
        {"u.id", R"({"U.ID":1})", R"({"u":{"id":7}})"},
        {"u.id", R"({"n":1})", R"({"u.id":7,"u":{"id":"x"}})"},
        {"a.b.c", R"({"a":{"b":{"c":1}}})", R"({"a":{"b.c":7}})"},
    }));
    mr::table_options options;
    options.columns = {name};
    options.infer_from_all_rows = true;
    if (GENERATE(false, true) && name != "ID") options.schema = mr::schema::from_string(name + ":int64");
    options.on_error = options.schema.empty() ? mr::on_error::fail : mr::on_error::null;
    const test::temporary_file whole{test::past_json_sample(usual) + late, u8".jsonl"};
    const test::temporary_file first{usual, u8".jsonl"};
    const test::temporary_file second{late, u8".jsonl"};
    const auto both = mr::source::files({first.path, second.path});
    std::vector<test::outcome> all{test::table_of(whole.path, options), test::batches_of(whole.path, options),
                                   test::table_of(both, options), test::batches_of(both, options)};
    options.infer_from_all_rows = false;
    all.push_back(test::batches_of(both, options));
    for (const test::outcome& seen : all) {
        CAPTURE(usual, late, seen.error);
        REQUIRE(seen.types == name + ":int64");
        CHECK(test::rows{seen.values.front(), seen.values.back()} == test::rows{{"<null>"}, {"7"}});
    }
}

TEST_CASE("a reader that cannot go back stops at the exact key of a column that it filled from another") {
    const std::string input = test::past_json_sample(R"({"id":1,"u":{"a":1}})") + R"({"id":2,"ID":7,"u.a":8})";
    mr::table_options options;
    options.on_error = GENERATE(mr::on_error::fail, mr::on_error::null);
    options.columns = {"u.a"};
    CHECK(test::mentions(test::json_stream(input, options).error, "out columns and set schema to 'u:json,u.a:int64'"));
    options.columns = {"ID"};
    CHECK(test::mentions(test::json_stream(input, options).error, "set schema to 'id:json,ID:int64'"));
    options.schema = mr::schema::from_string("id:json,ID:int64");
    const auto seen = test::json_stream(input, options);
    CHECK(test::rows{seen.values.front(), seen.values.back()} == test::rows{{"<null>"}, {"7"}});
    options.columns = {"id", "ID"};
    options.schema = mr::schema::from_string("ID:int64");
    CHECK(test::json_stream(input, options).values.front() == std::vector<std::string>{"1", "<null>"});
}

TEST_CASE("a repeated key keeps its last value, with one notice") {
    const auto seen =
        test::json_table("{\"w\":1}\n{\"w\":\"x\",\"u\":{\"a\":1},\"w\":7,\"u\":{\"b\":2}}\n{\"w\":null,\"w\":8}\n");
    CHECK(seen.values == test::rows{{"1", "<null>"}, {"7", "{b:2}"}, {"8", "<null>"}});
    REQUIRE(seen.notices.size() == 1);
    CHECK(test::mentions(seen.notices[0], "line 2"));
}

TEST_CASE("the columns of many JSON files are merged by name") {
    const test::temporary_file first{R"({"n":1,"u":{"a":1}})", u8".jsonl"};
    const test::temporary_file second{R"({"u":{"b":true},"n":2.5,"s":"x"})", u8".jsonl"};
    const test::temporary_file third{R"([{"n":3}])", u8".json"};
    mr::table_options options;
    options.schema = mr::schema::from_string("u.a:int32");
    const auto seen = test::table_of(mr::source::files({first.path, second.path, third.path}), options);
    CHECK(seen.types == "n:float64,u:struct<a:int32,b:bool>,s:string");
    CHECK(seen.values ==
          test::rows{{"1", "{a:1,b:<null>}", "<null>"}, {"2.5", "{a:<null>,b:true}", "x"}, {"3", "<null>", "<null>"}});
}
