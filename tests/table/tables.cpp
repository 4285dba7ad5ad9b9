#include "support/support.hpp"

using test::mentions;

TEST_CASE("each column gets the narrowest type that loses nothing") {
    const auto [cells, type] = GENERATE(table<const char*, const char*>({
        {"1\n-2\n+3", "int64"},
        {"\"1\"\n\"\"", "int64"},
        {"1\n2.5\nNaN\n-inf\n1e3", "float64"},
        {"true\nFALSE", "bool"},
        {"2024-02-29\n1955/1/2", "date"},
        {"2024-02-29\n2024-03-01T10:00:00.5", "timestamp"},
        {"2024-03-01T10:00:00.5+05:30", "timestamp(utc)"},
        {"2024-02-29\n2024-03-01T10:00:00.5+05:30", "string"},
        {"0042\n1300", "string"},
        {"1\n\"\"", "int64"},
        {"1\nNA", "int64"},
        {"Nan\nInf", "string"},
        {"9223372036854775808", "string"},
        {"9007199254740993\n0.5", "string"},
        {"0.5\n9007199254740993", "string"},
        {"2023-02-29", "string"},
        {"2024-03-01 10:00:00.1234567", "timestamp(ns)"},
        {"01/02/2024", "string"},
    }));
    CAPTURE(cells);
    CHECK(test::table_of(test::text(std::string{"v\n"} + cells)).types == std::string{"v:"} + type);
}

TEST_CASE("columns give their values and nulls, and refuse the wrong type") {
    const mr::table loaded = test::context().block_on(
        mr::read_table(test::text("n,x,t,s\n1,0.5,1970-01-01 00:00:01,\"\"\n,2,1969-12-31T23:59:59.5,\n")));
    REQUIRE(loaded.row_count() == 2);
    const mr::batch& batch = loaded.batches().front();
    CHECK(std::ranges::equal(batch.column("x").values<double>(), std::array{0.5, 2.0}));
    CHECK(std::ranges::equal(batch.column("n").raw_values<std::int64_t>(), std::array{1, 0}));
    CHECK(batch.column("t").values<mr::timestamp>()[1].time_since_epoch() == -500ms);
    CHECK(batch.column("n").null_count() == 1);
    CHECK(batch.column("s").get<std::string_view>(0) == "");
    CHECK_FALSE(batch.column("s").get<std::string_view>(1).has_value());
    CHECK_THROWS_AS(batch.column("n").values<std::int64_t>(), mr::usage_error);
    CHECK_THROWS_AS(batch.column("x").values<std::int64_t>(), mr::usage_error);
    CHECK_THROWS_AS(batch.column("missing"), mr::usage_error);
    CHECK_THROWS_AS(batch.column("x").get<double>(2), std::out_of_range);
}

TEST_CASE("a late misfit widens the whole column where the input can be read again, and is an error elsewhere") {
    const std::string text = "a,b,c,d\n9007199254740993,1,2024-01-01,7\n" + test::repeat("1,1,2024-01-01,7\n", 12'000) +
                             "1.5,2.5,2024-01-01 10:00,007\n";
    const auto widened = test::table_of(test::text(text));
    CHECK(widened.types == "a:string,b:float64,c:timestamp,d:string");
    CHECK(widened.values.front() == std::vector<std::string>{"9007199254740993", "1", "2024-01-01T00:00:00", "7"});
    CHECK(widened.values.back() == std::vector<std::string>{"1.5", "2.5", "2024-01-01T10:00:00", "007"});
    REQUIRE(widened.notices.size() == 4);
    CHECK(mentions(widened.notices[1], "line 12003, field 2 (\"b\"): widened the whole column from int64 to float64"));

    for (const auto& refused : {test::batches_of(test::text(text)), test::table_of(test::trickle(text, 5000))}) {
        CHECK(refused.error_line == 12'003);
        CHECK(mentions(refused.error, "set schema to 'a:string'"));
    }
    mr::table_options options;
    options.infer_from_all_rows = true;
    CHECK((test::batches_of(test::text(text), options) == widened));
    options.max_rows = 12'001;
    CHECK(test::table_of(test::text(text), options).types == "a:int64,b:int64,c:date,d:int64");
}

TEST_CASE("a large table keeps every value, also in memory that an earlier table used") {
    std::string text = "n,s\n";
    for (int row = 0; row < 300'000; ++row) text += std::to_string(row) + (row % 7 == 0 ? ",\n" : ",row\n");
    for (int turn = 0; turn < 2; ++turn) {
        const mr::table loaded = test::context().block_on(mr::read_table(mr::source::borrow(text)));
        std::int64_t next = 0;
        std::size_t nulls = 0;
        for (const mr::batch& batch : loaded.batches()) {
            for (const std::int64_t value : batch.column(0).values<std::int64_t>()) next += value == next ? 1 : 0;
            nulls += batch.column(1).null_count();
        }
        CHECK(next == 300'000);
        CHECK(nulls == 42'858);
    }
}

TEST_CASE("a schema string survives a round trip, and a bad one is refused") {
    const auto parsed = mr::schema::from_string(" a b : Int64, \"x,\"\"y\":decimal(10, 2),t:z:date ");
    CHECK(parsed ==
          mr::schema{
              {{"a b", mr::type_id::int64}, {"x,\"y", {mr::type_id::decimal, 10, 2}}, {"t:z", mr::type_id::date}}});
    CHECK(mr::schema::from_string(parsed.to_string()) == parsed);
    for (const char* bad : {"a", "a:int", "a:decimal", "a:decimal(39,0)", "a:decimal(2,3)", "\"a:int64", "a:int64(3)",
                            "a:int64,,b:bool"}) {
        CHECK_THROWS_AS(mr::schema::from_string(bad), mr::usage_error);
    }
}

TEST_CASE("an input without records has the selected columns of its schema") {
    mr::table_options options;
    options.schema = mr::schema::from_string("a:int32,b:string,c:date");
    options.columns = {"c", "a"};
    options.skip_footer = 1;
    const test::outcome seen = test::batches_of(test::text(GENERATE("", "\n , \n", "\n\nthe end")), options);
    CHECK(seen.error.empty());
    CHECK(seen.types == "c:date,a:int32");
    CHECK(seen.values.empty());
}
