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
        {"uint64", "18446744073709551615", "18446744073709551615"},
        {"uint64", "18446744073709551616", "error"},
        {"uint64", "-1", "error"},
        {"float64", "0.25D+03", "250"},
        {"float64", "−1.5e−1", "-0.15"},
        {"decimal(5,2)", "-6.5d-1", "-0.65"},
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
        {"timestamp", "2024-01-01 00:00:00.0000001", "error"},
        {"timestamp(ns)", "1969-12-31 23:59:59.999999999", "1969-12-31T23:59:59.999999999"},
        {"timestamp(ns)", "2262-04-11T23:47:16.854775807", "2262-04-11T23:47:16.854775807"},
        {"timestamp(ns)", "2262-04-11T23:47:16.854775808", "error"},
        {"timestamp(ns)", "1677-09-21T00:12:43.145224192", "1677-09-21T00:12:43.145224192"},
        {"timestamp(ns)", "1677-09-21T00:12:43", "error"},
        {"timestamp(ns)", "2024-01-01 00:00:00.0000000001", "error"},
        {"time", "6:45", "06:45:00"},
        {"time", "23:59:59.25", "23:59:59.250000"},
        {"time", "12:05 am", "00:05:00"},
        {"time", "13:05 PM", "error"},
        {"time", "24:00:00", "error"},
        {"time", "10:00:00Z", "error"},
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

TEST_CASE("amounts and percentages are read on request") {
    mr::table_options options;
    options.currency = "$, R$,€";
    options.percent = true;
    options.thousands = ",";
    const auto [cell, value] = GENERATE(table<const char*, const char*>({
        {"$2,040.25", "2040.2500"},
        {"-$7.50", "-7.5000"},
        {"$-7.50", "-7.5000"},
        {"($7.50)", "-7.5000"},
        {"$ (7.50)", "-7.5000"},
        {"7.50- €", "-7.5000"},
        {"7.50\u00A0€-", "-7.5000"},
        {"(7.50)", "-7.5000"},
        {"R$ 3", "3.0000"},
        {"+$3", "3.0000"},
        {"$ -", "0.0000"},
        {"5%", "0.0500"},
        {"-.5 %", "-0.0050"},
        {"1,234.5%", "12.3450"},
        {"($-7.50)", "error"},
        {"$$7", "error"},
        {"$7%", "error"},
        {"£7", "error"},
        {"$", "error"},
        {"-", "error"},
        {"(7", "error"},
        {"7$5", "error"},
        {"%", "error"},
        {"--7", "error"},
    }));
    CAPTURE(cell);
    CHECK(cell_as("decimal(12,4)", cell, options) == value);
}

TEST_CASE("a percentage is rounded once") {
    mr::table_options options;
    options.percent = true;
    static_assert(0.7 / 100 != 0.007);
    const mr::table loaded = test::context().block_on(mr::read_table(test::text("v\n0.7%\n"), options));
    CHECK(loaded.batches().front().column(0).get<double>(0) == 0.007);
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
