#include "support/support.hpp"

#include <millrace/parse/table/batch_builder.hpp>

#include <list>

namespace {

mr::batch_builder builder_of(std::string_view columns) { return mr::batch_builder{mr::schema::from_string(columns)}; }

template <class T>
std::vector<std::optional<T>> cells_of(const mr::column& values) {
    std::vector<std::optional<T>> all;
    all.reserve(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) all.push_back(values.get<T>(row));
    return all;
}

using some_numbers = std::vector<std::optional<std::int64_t>>;
using some_texts = std::vector<std::optional<std::string>>;

/// Row n has the id n, and nulls where n is a multiple of 3, 5 or 7.
mr::batch numbered_batch(int rows) {
    mr::batch_builder builder = builder_of("id:int64,name:string,odd:bool,user:struct<age:int32,tags:list<string>>");
    for (int id = 0; id < rows; ++id) {
        const std::string name = "n" + std::to_string(id);
        const std::tuple user{id, std::vector<std::string>(id % 4, name)};
        builder.add_row(id, id % 3 != 0 ? std::optional{name} : std::nullopt,
                        id % 5 != 0 ? std::optional{id % 2 == 1} : std::nullopt,
                        id % 7 != 0 ? std::optional{user} : std::nullopt);
    }
    return builder.finish();
}

} // namespace

TEST_CASE("a builder takes each C++ value that its column holds exactly") {
    using namespace std::chrono;
    mr::batch_builder builder =
        builder_of("a:int32,b:float64,c:decimal(6,2),d:date,e:timestamp(ns),f:time,g:json,h:uint64,i:list<int64>");
    builder.add_row(7U, 3, "12.50", 2024y / 2 / 29, sys_days{1970y / 1 / 2} + 1s, 90min, "{ \"k\":\n[1, 2] }",
                    ~std::uint64_t{0}, std::list{1, 2});
    builder.add_row(std::nullopt, 0.5F, -3, "1970-01-02", nullptr, std::nullopt, "null", 0, std::array<int, 0>{});
    CHECK(builder.row_count() == 2);
    const mr::batch rows = builder.finish();
    CHECK(cells_of<std::int32_t>(rows.column("a")) == std::vector<std::optional<std::int32_t>>{7, std::nullopt});
    CHECK(rows.column("b").values<double>()[0] == 3.0);
    CHECK(rows.column("c").values<mr::decimal>()[0] == mr::decimal{1250, 0});
    CHECK(mr::to_string(rows.column("c").values<mr::decimal>()[1], 2) == "-3.00");
    CHECK(cells_of<std::int32_t>(rows.column("d")) == std::vector<std::optional<std::int32_t>>{19782, 1});
    CHECK(cells_of<std::int64_t>(rows.column("e")) == some_numbers{86'401'000'000'000, std::nullopt});
    CHECK(cells_of<std::int64_t>(rows.column("f")) == some_numbers{5'400'000'000, std::nullopt});
    CHECK(cells_of<std::string>(rows.column("g")) == some_texts{"{\"k\":[1,2]}", "null"});
    CHECK(rows.column("h").values<std::uint64_t>()[0] == 18'446'744'073'709'551'615U);
    CHECK(cells_of<std::int64_t>(rows.column("i").items()) == some_numbers{1, 2});
    CHECK(builder.finish().row_count() == 0);
}

TEST_CASE("a value that does not fit costs its row alone") {
    const auto refused = [](const std::string& type, const auto& value) {
        mr::batch_builder builder = builder_of("before:list<string>,v:" + type);
        builder.add_row(std::array{"first"}, std::nullopt);
        const std::string message =
            test::message_of<mr::usage_error>([&] { builder.add_row(std::array{"lost"}, value); });
        builder.add_row(std::array{"last"}, std::nullopt);
        const mr::batch rows = builder.finish();
        CHECK(cells_of<std::string>(rows.column(0).items()) == some_texts{"first", "last"});
        CHECK(rows.column(1).null_count() == 2);
        return test::mentions(message, "cannot hold");
    };
    CHECK(refused("int32", std::int64_t{1} << 31U));
    CHECK(refused("int64", ~std::uint64_t{0}));
    CHECK(refused("uint64", -1));
    CHECK(refused("int64", 2.0));
    CHECK(refused("float64", (std::int64_t{1} << 53U) + 1));
    CHECK(refused("float32", 1e39));
    CHECK(refused("decimal(3,1)", mr::decimal{1000, 0}));
    CHECK(refused("decimal(3,1)", "0.25"));
    CHECK(refused("string", "caf\xE9"));
    CHECK(refused("string", 1));
    CHECK(refused("json", "1}\n{\"injected\":2"));
    CHECK(refused("timestamp", mr::timestamp_ns{1ns}));
    CHECK(refused("timestamp(ns)", mr::date{mr::date::duration{200'000}}));
    CHECK(refused("time", 25h));
    CHECK(refused("list<int32>", std::array<std::int64_t, 2>{1, std::int64_t{1} << 40U}));
    CHECK(refused("struct<a:int32,b:bool>", std::tuple{1}));
    CHECK(refused("struct<a:int32,b:bool>", std::tuple{1, 2}));
}

TEST_CASE("a builder refuses rows of the wrong width, and fields that are not well formed") {
    mr::batch_builder builder = builder_of("a:int64,b:int64");
    CHECK_THROWS_AS(builder.add_row(1), mr::usage_error);
    builder.add(1);
    CHECK_THROWS_AS(builder.finish(), mr::usage_error);
    CHECK_THROWS_AS(builder.add_row(1, 2), mr::usage_error);
    builder.add(2);
    CHECK(cells_of<std::int64_t>(builder.finish().column("b")) == some_numbers{2});
    CHECK_THROWS_AS(mr::batch_builder(mr::schema{{{"v", mr::type_id::decimal}}}), mr::usage_error);
    CHECK_THROWS_AS(mr::batch_builder(mr::schema{{{"\xFF", mr::type_id::int64}}}), mr::usage_error);
}

TEST_CASE("filter keeps the chosen rows of every column, with their nulls, members and items") {
    test::random random{3};
    std::vector<bool> keep;
    while (keep.size() < 300) keep.push_back(random.one_in(2));
    const mr::batch kept = numbered_batch(300).filter(keep);
    REQUIRE(kept.row_count() == static_cast<std::size_t>(std::ranges::count(keep, true)));
    const mr::column& tags = kept.column("user").child("tags");
    for (std::size_t id = 0, row = 0; id < keep.size(); ++id) {
        if (!keep[id]) continue;
        const std::string name = "n" + std::to_string(id);
        REQUIRE(kept.column("id").get<std::int64_t>(row) == static_cast<std::int64_t>(id));
        REQUIRE(kept.column("name").get<std::string>(row) == (id % 3 != 0 ? std::optional{name} : std::nullopt));
        REQUIRE(kept.column("odd").get<bool>(row) == (id % 5 != 0 ? std::optional{id % 2 == 1} : std::nullopt));
        REQUIRE(kept.column("user").child("age").is_null(row) == (id % 7 == 0));
        const auto items = static_cast<std::size_t>(tags.offsets()[row + 1] - tags.offsets()[row]);
        REQUIRE(items == (id % 7 != 0 ? id % 4 : 0));
        if (items != 0) REQUIRE(tags.items().get<std::string>(tags.offsets()[row]) == name);
        ++row;
    }
}

TEST_CASE("filter takes a predicate or a column too, and one bool a row") {
    const mr::batch rows = numbered_batch(8);
    CHECK(cells_of<std::int64_t>(rows.filter(rows.column("odd")).column(0)) == some_numbers{1, 3, 7});
    CHECK(cells_of<std::int64_t>(rows.filter([](std::size_t row) { return row > 5; }).column(0)) == some_numbers{6, 7});
    CHECK(rows.filter([](std::size_t) { return false; }).schema() == rows.schema());
    CHECK_THROWS_AS(rows.filter(std::vector<bool>(7)), mr::usage_error);
    CHECK_THROWS_AS(rows.filter(rows.column("id")), mr::usage_error);
}

TEST_CASE("selected columns share their bytes, and outlive the whole batch") {
    mr::batch rows = numbered_batch(3);
    const mr::batch some = rows.select({"User.tags", "id"});
    CHECK(some.column(1).values<std::int64_t>().data() == rows.column(0).values<std::int64_t>().data());
    CHECK(rows.select({1, 0}).schema() == rows.select("name", "id").schema());
    CHECK_THROWS_AS(rows.select({"id", "ID"}), mr::usage_error);
    CHECK_THROWS_AS(rows.select("user.name"), mr::usage_error);
    CHECK_THROWS_AS(rows.select({4}), std::out_of_range);
    rows = {};
    CHECK(some.schema().to_string() == "user.tags:list<string>,id:int64");
    CHECK(cells_of<std::string>(some.column(0).items()) == some_texts{"n1", "n2", "n2"});
}
