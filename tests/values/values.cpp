#include "support/support.hpp"

using test::mentions;
using test::rows;

namespace {

/// The one cell of a column of this type, or "error".
std::string cell_as(const std::string& type, const std::string& cell, mr::table_options options = {}) {
    options.delimiter = '|';
    options.schema = mr::schema::from_string("v:" + type);
    const auto seen = test::table_of(test::text("v|k\n" + cell + "|k\n"), options);
    return seen.error.empty() ? seen.values.at(0).at(0) : "error";
}

struct sale {
    std::string item;
    std::int32_t count = 0;
    std::optional<double> price;
    mr::date day;
    bool paid = false;
};

} // namespace

TEST_CASE("a given type takes its spellings, and nothing that it would have to round") {
    const auto [type, cell, value] = GENERATE(table<const char*, const char*, const char*>({
        {"bool", "Yes", "true"},
        {"bool", "2", "error"},
        {"int32", "-2147483648", "-2147483648"},
        {"int32", "2147483648", "error"},
        {"int64", "007.00", "7"},
        {"int64", "7.5", "error"},
        {"float32", "16777217", "16777216"},
        {"decimal(5,2)", "-123.4", "-123.40"},
        {"decimal(5,2)", "1.5e2", "150.00"},
        {"decimal(5,2)", "1234", "error"},
        {"decimal(5,2)", "0.125", "error"},
        {"decimal(38,0)", "99999999999999999999999999999999999999", "99999999999999999999999999999999999999"},
        {"date", "2024/2/29", "2024-02-29"},
        {"date", "2024-03-01 10:00", "error"},
        {"date", "01/02/2024", "error"},
        {"timestamp", "2024-01-01T00:30:00.25+01:00", "2023-12-31T23:30:00.250000"},
        {"timestamp", "2024-01-01 24:00:00", "error"},
    }));
    CAPTURE(type, cell);
    CHECK(cell_as(type, cell) == value);
}

TEST_CASE("marks, null words and formats are the caller's to name") {
    mr::table_options options;
    options.decimal = ',';
    options.thousands = ".";
    options.null_words = {"NA", "-999"};
    options.date_format = "%d %b %Y %I:%M %p";
    CHECK(cell_as("float64", "-1.234.567,5", options) == "-1234567.5");
    CHECK(cell_as("float64", "1.5", options) == "error");
    CHECK(cell_as("int64", "-999", options) == "<null>");
    CHECK(cell_as("string", "NA", options) == "<null>");
    CHECK(cell_as("string", "\"NA\"", options) == "NA");
    CHECK(cell_as("timestamp", "5 March 2024 12:05 AM", options) == "2024-03-05T00:05:00");

    mr::table_options by_column;
    by_column.column_formats = {{"eu", "%d/%m/%Y"}, {"us", "%m/%d/%Y"}};
    CHECK(test::table_of(test::text("eu,us\n01/02/2024,01/02/2024\n"), by_column).values ==
          rows{{"2024-02-01", "2024-01-02"}});
}

TEST_CASE("a column that stays text gets one notice, with an example and the option that would read it") {
    const auto [cells, advice] = GENERATE(table<const char*, const char*>({
        {"1,5;k\n2,25", "\"1,5\"; if the comma is a decimal mark, set decimal to ','"},
        {"1;k\n2;k\n3;k\nn/a", "set null_words to 'n/a'"},
        {"25.12.2024;k\n1.2.2024", "set date_format to '%d.%m.%Y'"},
        {"01/02/2024;k\n03/04/2024", "'%d/%m/%Y' or '%m/%d/%Y'"},
        {"$12.50;k\n-$1,003.00", "\"$12.50\"; to read such numbers, save them without \"$\""},
        {"1.200,50 €;k\n-3,00\u00A0€", "save them without \"€\""},
        {"5%;k\n12.5 %", "save them without \"%\""},
        {"1.5;k\n(2.5);k\n(3)", "\"(2.5)\"; to read such numbers, save them without parentheses"},
        {"7\u00A0;k\n\u00A08", "save them without no-break spaces"},
    }));
    const auto seen = test::table_of(test::text(std::string{"v;k\n"} + cells + ";k\n"));
    CHECK(seen.types == "v:string,k:string");
    REQUIRE(seen.notices.size() == 1);
    CHECK_THAT(seen.notices[0], Catch::Matchers::Predicate<std::string>(
                                    [wanted = advice](const auto& said) { return mentions(said, wanted); }));
}

TEST_CASE("text that only resembles formatted numbers gets no notice") {
    const std::string cells =
        GENERATE("$;k\n$$", "$HOME;k\n$5", "1);k\n2)", "(555) 123;k\n(556) 124", "(inf);k\n(nan)");
    CAPTURE(cells);
    const auto seen = test::table_of(test::text("v;k\n" + cells + ";k\n"));
    CHECK(seen.types == "v:string,k:string");
    CHECK(seen.notices.empty());
}

TEST_CASE("a formatted number in a column of a given type is an error that names the format") {
    mr::table_options options;
    options.schema = mr::schema::from_string("v:decimal(9,2)");
    CHECK(mentions(test::table_of(test::text("v,k\n£4.20,k\n"), options).error, "save them without \"£\""));
}

TEST_CASE("bad rows are skipped or made null, listed in file order, and capped") {
    const auto from = test::text("a,b\n1,2\nx,y\n3\n\"4\"z,5\n6,w\n");
    mr::table_options options;
    options.schema = mr::schema::from_string("a:int64,b:int64");
    options.on_error = mr::on_error::skip;
    const auto skipped = test::table_of(from, options);
    CHECK(skipped.values == rows{{"1", "2"}});
    CHECK(skipped.rejects ==
          std::vector<std::string>{"3:1:value:x,y", "4:0:field_count:3", "5:1:quote:\"4\"z,5", "6:2:value:6,w"});

    options.on_error = mr::on_error::null;
    CHECK(test::table_of(from, options).values == rows{{"1", "2"}, {"<null>", "<null>"}, {"6", "<null>"}});
    options.required = {"a"};
    CHECK(test::table_of(from, options).values == rows{{"1", "2"}, {"6", "<null>"}});
    options.max_errors = 2;
    const auto capped = test::batches_of(from, options);
    CHECK(capped.error_line == 5);
    CHECK(mentions(capped.error, "raise max_errors"));
}

TEST_CASE("read_rows fills structs by column name, and a null needs an optional") {
    const auto read = [](const std::string& text) {
        return test::context().block_on(mr::read_rows<sale>(
            test::text("Day,price,unused,count,item,paid\n" + text), mr::column_member{"item", &sale::item},
            mr::column_member{"count", &sale::count}, mr::column_member{"price", &sale::price},
            mr::column_member{"day", &sale::day}, mr::column_member{"paid", &sale::paid}));
    };
    const std::vector<sale> sales =
        read("1970-01-03,2.5,?,1,007,yes\n" + test::repeat("1970-01-01,,?,2,,no\n", 30'000));
    REQUIRE(sales.size() == 30'001);
    CHECK((sales[0].item == "007" && sales[0].price == 2.5 && sales[0].day.time_since_epoch().count() == 2 &&
           sales[0].paid));
    CHECK((sales.back().item.empty() && sales.back().count == 2 && !sales.back().price));
    CHECK(mentions(test::message_of<mr::parse_error>([&] { read("1970-01-01,1,?,,a,no\n"); }),
                   "line 2, field 4 (\"count\"): the value is missing"));
    static_assert(!mr::row_member<std::string_view> && !mr::row_member<mr::slice>);
}
