#include "support/support.hpp"
#include "table/table_builder.hpp"

namespace mr = millrace;

namespace {

mr::detail::table_builder builder_of(std::string_view types) {
    return mr::detail::table_builder{std::make_shared<const mr::schema>(mr::schema::from_string(types))};
}

mr::batch built(mr::detail::table_builder& builder, std::size_t rows) {
    mr::detail::column_arena arena{mr::detail::column_arena::use::streaming};
    return mr::batch{builder.finish(rows, arena)};
}

/// [{"km":3,"by":"bus"},null,{"km":null,"by":""}], null, [], [{"km":7,"by":null}]
mr::batch four_journeys() {
    auto builder = builder_of("legs:list<struct<km:int64,by:string>>");
    auto& legs = builder.columns()[0];
    auto& leg = legs.children()[0];
    leg.add_struct();
    leg.children()[0].add(std::int64_t{3});
    leg.children()[1].add_text("bus");
    leg.add_nulls(1);
    leg.add_struct();
    leg.children()[1].pad_to(2);
    leg.children()[1].add_text("");
    legs.end_list();
    legs.add_nulls(1);
    legs.end_list();
    leg.add_struct();
    leg.children()[0].pad_to(3);
    leg.children()[0].add(std::int64_t{7});
    legs.end_list();
    return built(builder, 4);
}

} // namespace

TEST_CASE("nested and new types survive a round trip through a schema string") {
    const std::string text = R"(a:uint64,b:time,c:timestamp(utc),d:timestamp(ns),e:timestamp(ns,utc),f:json,x<y:bool,)"
                             R"(g:h:list<list<decimal(9,2)>>,i:struct<"a>b":date,t:z:struct<>,:list<json>>,)"
                             R"("k:list<":int32)";
    const auto parsed = mr::schema::from_string(text);
    CHECK(parsed.to_string() == text);
    REQUIRE(parsed.size() == 10);
    CHECK((parsed[4].type.id == mr::type_id::timestamp && parsed[4].type.utc && parsed[4].type.nanoseconds));
    CHECK(parsed[7].name == "g:h");
    CHECK(parsed[8].children[1].name == "t:z");
    CHECK(mr::schema::from_string("a: List < Timestamp( UTC , ns ) > ").to_string() == "a:list<timestamp(ns,utc)>");
    for (const char* bad : {"a:list", "a:list<>", "a:list<int64", "a:list<int64,bool>", "a:struct<b>", "a:list<bool>x",
                            "a:timestamp()", "a:timestamp(ns,ns)", "a:timestamp(ms)", "a:int64>"})
        CHECK_THROWS_AS(mr::schema::from_string(bad), mr::usage_error);
    CHECK_THROWS_AS(mr::schema::from_string("a:" + test::repeat("list<", 100'000)), mr::usage_error);
}

TEST_CASE("a list of structs is read through offsets, items and members") {
    std::optional<mr::batch> rows = four_journeys();
    const mr::column legs = rows->column("legs");
    CHECK(std::ranges::equal(legs.offsets(), std::array{0, 3, 3, 3, 4}));
    CHECK((legs.is_null(1) && !legs.is_null(2) && legs.null_count() == 1));
    CHECK((legs.items().is_null(1) && legs.items().null_count() == 1));
    CHECK(std::ranges::equal(legs.items().child("KM").raw_values<std::int64_t>(), std::array{3, 0, 0, 7}));
    CHECK(legs.items().child(0).null_count() == 2);
    CHECK(legs.items().child("by").get<std::string>(2) == "");
    CHECK(legs.items().child("by").is_null(3));
    CHECK_THROWS_AS(legs.child(0), mr::usage_error);
    CHECK_THROWS_AS(legs.items().child(2), std::out_of_range);
    CHECK(test::mentions(test::message_of<mr::usage_error>([&] { (void)legs.items().child("x"); }), R"("km", "by")"));
    rows.reset();
    CHECK_THROWS_AS(legs.items(), mr::stale_slice);
}

TEST_CASE("a builder copies nested rows, and forgets those that are cut off") {
    const mr::batch journeys = four_journeys();
    mr::detail::table_builder builder{std::make_shared<const mr::schema>(journeys.schema())};
    for (int turn = 0; turn < 100; ++turn) builder.columns()[0].add_rows(journeys.column(0), 0, 4);
    builder.truncate(1);
    builder.columns()[0].add_rows(journeys.column(0), 2, 2);
    const mr::batch rows = built(builder, 4);
    const mr::column& legs = rows.column(0);
    CHECK(std::ranges::equal(legs.offsets(), std::array{0, 3, 3, 4, 4}));
    CHECK((legs.is_null(3) && legs.null_count() == 1));
    CHECK(std::ranges::equal(legs.items().child("km").raw_values<std::int64_t>(), std::array{3, 0, 0, 7}));
    CHECK(legs.items().child("by").null_count() == 2);
}

TEST_CASE("nanoseconds are never read as microseconds") {
    auto builder = builder_of("at:timestamp(ns)");
    builder.columns()[0].add(mr::timestamp_ns{-1ns});
    const mr::batch rows = built(builder, 1);
    CHECK_THROWS_AS(rows.column(0).get<mr::timestamp>(0), mr::usage_error);
    CHECK_THROWS_AS(rows.column(0).values<mr::timestamp>(), mr::usage_error);
    CHECK(mr::to_string(*rows.column(0).get<mr::timestamp_ns>(0)) == "1969-12-31T23:59:59.999999999");
    CHECK(mr::to_string(std::chrono::sys_seconds{61s}) == "1970-01-01T00:01:01");
    CHECK(mr::to_string(mr::time_of_day{6h + 250ms}) == "06:00:00.250000");
}

TEST_CASE("Arrow gets each type with its unit, its zone and its children") {
    auto builder = builder_of("a:uint64,b:time,c:timestamp(utc),d:timestamp(ns),e:json,f:list<struct<g:bool>>");
    const mr::batch rows = built(builder, 0);
    ArrowArrayStream stream = mr::to_arrow(mr::table{rows.schema(), {rows}, {}});
    ArrowSchema described{};
    REQUIRE(stream.get_schema(&stream, &described) == 0);
    std::string formats;
    for (const ArrowSchema* each : std::span{described.children, 6}) formats += each->format + std::string{" "};
    CHECK(formats == "L ttu tsu:UTC tsn: u +l ");
    CHECK(described.children[5]->children[0]->children[0]->name == std::string{"g"});
    described.release(&described);
    stream.release(&stream);
}

TEST_CASE("neither a table nor an Arrow stream takes a batch of another schema") {
    auto numbers = builder_of("x:int64");
    const mr::batch first = built(numbers, 1);
    for (const char* other : {"x:float64", "y:int64", "x:int64,y:string", ""})
        CHECK_THROWS_AS(mr::table(mr::schema::from_string(other), {first}, {}), mr::usage_error);
    CHECK_THROWS_AS(mr::table(first.schema(), {first, four_journeys()}, {}), mr::usage_error);

    mr::context context;
    const auto mixed = [](mr::batch head) -> mr::async_generator<mr::batch> {
        co_yield head;
        co_yield four_journeys();
    };
    ArrowArrayStream stream = mr::to_arrow(context, mixed(first));
    ArrowArray array{};
    REQUIRE(stream.get_next(&stream, &array) == 0);
    array.release(&array);
    CHECK(stream.get_next(&stream, &array) == EINVAL);
    CHECK(test::mentions(stream.get_last_error(&stream), "another schema"));
    stream.release(&stream);
}
