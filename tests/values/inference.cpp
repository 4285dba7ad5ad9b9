#include "support/support.hpp"

using test::mentions;

namespace {

/// A table whose first column has these cells, which are written with bars between them.
std::string table_with(std::string_view cells) {
    std::string text = "v;k\n";
    for (const std::string_view cell : mr::split(cells, '|')) text.append(cell).append(";k\n");
    return text;
}

/// "float64 2.5|4.25"
std::string first_column(const test::outcome& seen) {
    if (!seen.error.empty()) return seen.error;
    std::string shown = seen.types.substr(2, seen.types.find(",k:") - 2);
    for (std::size_t row = 0; row < seen.values.size(); ++row) shown += (row == 0 ? ' ' : '|') + seen.values[row][0];
    return shown;
}

test::outcome inferred_from(std::string_view cells, const mr::table_options& options = {}) {
    return test::table_of(test::text(table_with(cells)), options);
}

/// `usual` for longer than the sample, and then `late`.
std::string after_the_sample(const std::string& usual, const std::string& late) {
    return "v;k\n" + test::repeat(usual + ";k\n", 10'100) + late + ";k\n";
}

} // namespace

TEST_CASE("a spelling with one reading is read, and a notice gives it") {
    const auto [cells, column, spelling] = GENERATE(table<const char*, const char*, const char*>({
        {"2,5|4,25", "float64 2.5|4.25", "with a decimal comma, as in \"2,5\""},
        {"7|2,500|0,125", "float64 7|2.5|0.125", "with a decimal comma"},
        {"1.234|1.234,5", "float64 1234|1234.5", "with a decimal comma and \".\" between thousands"},
        {"1.234|1.234.567", "int64 1234|1234567", "with \".\" between thousands"},
        {"1,234|2.5", "float64 1234|2.5", "with \",\" between thousands"},
        {"12,34,567|+1,234,567", "int64 1234567|1234567", "with \",\" between thousands"},
        {"1'234|−5’000", "int64 1234|-5000", "with \"'\" between thousands"},
        {"1 234|2\u202F000,125", "float64 1234|2000.125", "with a decimal comma and \" \" between thousands"},
        {"03/02/2024|14/2/2024", "date 2024-02-03|2024-02-14", "'%d/%m/%Y'"},
        {"03-02-2024|02-14-2024", "date 2024-03-02|2024-02-14", "'%m-%d-%Y'"},
        {"31 Jan 2024|2 February 2024", "date 2024-01-31|2024-02-02", "'%d %b %Y'"},
        {"Friday, May 3, 2024", "date 2024-05-03", "'%a, %b %d, %Y'"},
        {"2024.01.02", "date 2024-01-02", "'%Y.%m.%d'"},
        {"2/1/2024|1/31/2024 9:05 PM|2/1/2024 12:00:01 AM",
         "timestamp 2024-02-01T00:00:00|2024-01-31T21:05:00|2024-02-01T00:00:01", "'%m/%d/%Y %I:%M:%S %p'"},
    }));
    CAPTURE(cells);
    const auto seen = inferred_from(cells);
    CHECK(first_column(seen) == column);
    REQUIRE(seen.notices.size() == 1);
    CHECK(mentions(seen.notices[0], spelling));

    mr::table_options options;
    options.infer = mr::infer::plain;
    CHECK(first_column(inferred_from(cells, options)) == std::string{"string "} + cells);

    options = {};
    options.schema = mr::schema::from_string(seen.types);
    CHECK(inferred_from(cells, options).values == seen.values);
}

TEST_CASE("a column that stays text gets one notice, with an example and the option that would read it") {
    const auto [cells, hint] = GENERATE(table<const char*, const char*>({
        {"2,500|12", "set thousands to ','; if the comma is a decimal mark, set decimal to ','"},
        {"1.234|1,234", "set thousands to ','; if the comma is a decimal mark and \".\" separates thousands"},
        {"612 345 678|699 000 111", "set thousands to ' '"},
        {"01/02/2024|03/04/2024", "'%d/%m/%Y' or '%m/%d/%Y'"},
        {"01.01.2024|02.02.2024", "'%d.%m.%Y' or '%m.%d.%Y'"},
        {"14/02/2024|02/14/2024", "because of \"02/14/2024\""},
        {"31-Jan-55", "if its years are from 1969 to 2068, set date_format to '%d-%b-%y'"},
        {"1|2|3|tbd", "set null_words to 'tbd'"},
        {"1,5|2,5|tbd", "set null_words to 'tbd'"},
        {"1|2|007", "leading zeros"},
        {"1.25|3.1|10000000000000001", "its last digits"},
        {"1.234|3.141|10000000000000001", "set thousands to '.'"},
        {"1.250|-12", "set decimal to '.'; if the comma is a decimal mark"},
        {"731904|52E41", "it may hold codes"},
        {"$12.50|-$1,003.00", "\"$12.50\"; to read such amounts, set currency to '$'"},
        {"1.200,50 €|-3,00\u00A0€", "set currency to '€'"},
        {"$5|EUR 6", "it mixes currencies"},
        {"5%|12.5 %", "set percent"},
        {"1.5|(2.5)|3-", "\"(2.5)\"; if brackets or a trailing minus"},
        {"06:45|7:00:01", "set schema to 'v:time'"},
        {"1|18446744073709551615", "set schema to 'v:uint64'"},
        {"2024-01-01T12:00:00+09:00|2024-01-01T12:00:00", "an offset beside times without"},
        {"2024-01-05 14:00-18:00|2024-01-06 09:00-12:00", "it may hold spans of time"},
        {"2024-01-01|2024-01-01T12:00:00Z", "set schema to 'v:timestamp(utc)'"},
    }));
    const auto seen = inferred_from(cells);
    CAPTURE(cells, seen.notices);
    CHECK(first_column(seen) == std::string{"string "} + cells);
    REQUIRE(seen.notices.size() == 1);
    CHECK(mentions(seen.notices[0], hint));
}

TEST_CASE("text that only resembles numbers or dates stays as it is, with no notice") {
    const std::string cells = GENERATE("$|$$", "$HOME|$5", "1)|2)", "(555) 123|(556) 124", "(inf)|(nan)", "12D4|7D1",
                                       "192.168.100.200|192.168.100.201", "1.2.3|1.10.0", "+4400000001|+15550000002",
                                       "1,2,3|4,5,6", "Monday, May 3, 2024", "31 Feb 2024");
    const auto seen = inferred_from(cells);
    CAPTURE(seen.notices);
    CHECK(first_column(seen) == "string " + cells);
    CHECK(seen.notices.empty());
}

TEST_CASE("no-break spaces pad a value, but stay in text") {
    CHECK(first_column(inferred_from("7\u00A0|\u202F8|\u00A0|\"\u00A09\"")) == "int64 7|8|<null>|9");
    CHECK(first_column(inferred_from("\u00A02024-01-31")) == "date 2024-01-31");
    CHECK(first_column(inferred_from("a\u00A0")) == "string a\u00A0");
}

TEST_CASE("a plus is a sign on a short number, or beside negative ones") {
    CHECK(first_column(inferred_from("+5|12")) == "int64 5|12");
    CHECK(first_column(inferred_from("+4400000001|-5")) == "int64 4400000001|-5");
    CHECK(first_column(inferred_from("+4400000001|5550001")) == "string +4400000001|5550001");
    CHECK(first_column(inferred_from("+1234567.5|0.25D+03")) == "float64 1234567.5|250");
}

TEST_CASE("a proof never goes against the marks that the options name") {
    mr::table_options options;
    options.decimal = ',';
    CHECK(first_column(inferred_from("1.5", options)) == "string 1.5");
    CHECK(first_column(inferred_from("1.234", options)) == "string 1.234");
    CHECK(first_column(inferred_from("1.234,5", options)) == "float64 1234.5");

    options = {};
    options.thousands = "'";
    CHECK(test::table_of(test::text(after_the_sample("2,5", "1.234")), options).values.back()[0] == "1.234");
}

TEST_CASE("versions and part numbers prove no date") {
    CHECK(first_column(inferred_from("1.13.1000|1.14.1001")) == "string 1.13.1000|1.14.1001");
    CHECK(first_column(inferred_from("12-25-0042")) == "string 12-25-0042");
    CHECK(inferred_from(test::repeat("01.01.0001|", 300) + "25.01.2024").types == "v:date,k:string");
}

TEST_CASE("a proof never gives a value another meaning than the given date format does") {
    mr::table_options options;
    options.date_format = "%m/%d/%Y";
    CHECK(first_column(inferred_from("03/04/2024|13/04/2024", options)) == "string 03/04/2024|13/04/2024");
    CHECK(first_column(inferred_from("13/04/2024|31/01/2024", options)) == "string 13/04/2024|31/01/2024");
    CHECK(first_column(inferred_from("13.04.2024", options)) == "date 2024-04-13");
    options.schema = mr::schema::from_string("v:date");
    CHECK(mentions(inferred_from("03/04/2024|13/04/2024", options).error, "\"13/04/2024\" is not a date"));
}

TEST_CASE("a word in a column of a given type is a bad value, and spoils no proof") {
    mr::table_options options;
    options.schema = mr::schema::from_string("v:float64");
    options.on_error = mr::on_error::null;
    CHECK(first_column(inferred_from("tbd|1.234|1.234,5|17,25", options)) == "float64 <null>|1234|1234.5|17.25");
    CHECK(mentions(inferred_from("1.234|5|tbd", options).notices.at(0), "was read with a decimal point"));
}

TEST_CASE("a bad time does not decide the zone of a given column that may prove no format") {
    mr::table_options options;
    options.schema = mr::schema::from_string("v:timestamp");
    options.infer = mr::infer::plain;
    options.on_error = mr::on_error::null;
    const auto seen = test::table_of(test::text("v\n02/01/2024 03:04:05+01:30\n2023-01-29 10:00:00\n"), options);
    CHECK(seen.types == "v:timestamp");
    CHECK(seen.values == test::rows{{"<null>"}, {"2023-01-29T10:00:00"}});
}

TEST_CASE("a dash in place of the cents is no minus") {
    mr::table_options options;
    options.currency = "€,CHF";
    CHECK(first_column(inferred_from("CHF 12.50|CHF 5.-|6.--|-7.–|8.50-|9-", options)) ==
          "float64 12.5|5|6|-7|-8.5|-9");
    CHECK(first_column(inferred_from("12,50 €|1.200,- €", options)) == "float64 12.5|1200");
}

TEST_CASE("the point after the letters of a currency is no decimal point") {
    mr::table_options options;
    options.currency = "Rs,$";
    CHECK(first_column(inferred_from("Rs 500|Rs.750", options)) == "string Rs 500|Rs.750");
    CHECK(first_column(inferred_from("$.75", options)) == "float64 0.75");
    options.currency = "Rs,Rs.";
    CHECK(first_column(inferred_from("Rs 500|Rs.750", options)) == "int64 500|750");
}

TEST_CASE("a date format without marks takes no shorter number") {
    mr::table_options options;
    options.date_format = "%y%m%d";
    CHECK(first_column(inferred_from("240131|240201", options)) == "date 2024-01-31|2024-02-01");
    CHECK(first_column(inferred_from("10115|80111", options)) == "int64 10115|80111");
    test::with_each_kernel(
        [&] { CHECK(first_column(inferred_from("240131|50112", options)) == "int64 240131|50112"); });
}

TEST_CASE("a column of times is UTC if they all have an offset") {
    const auto type_of = [](std::string_view cells, const char* given = "") {
        mr::table_options options;
        options.schema = mr::schema::from_string(given);
        const auto seen = inferred_from(cells, options);
        return seen.types.substr(0, seen.types.find(",k:")) + (seen.notices.empty() ? "" : " with a notice");
    };
    CHECK(type_of("2024-01-01T12:00:00+09:00||2024-01-01 12:00Z") == "v:timestamp(utc)");
    CHECK(type_of("2024-01-01T12:00:00") == "v:timestamp");
    CHECK(type_of("10/Oct/2000:13:55:36 -0700") == "v:timestamp(utc) with a notice");
    CHECK(type_of("2024-01-01T12:00:00Z", "v:timestamp") == "v:timestamp(utc)");
    CHECK(type_of("2024-01-01T12:00:00Z", "v:timestamp,k:string") == "v:timestamp(utc)");
    CHECK(type_of("2024-01-01T12:00:00|2024-01-01T12:00:00Z", "v:timestamp") == "v:timestamp with a notice");
    CHECK(type_of("2024-01-01T12:00:00|2024-01-01T12:00:00Z", "v:timestamp(utc)") == "v:timestamp(utc)");
}

TEST_CASE("a cell beyond the sample widens the type or the spelling, or contradicts the proof") {
    const auto [usual, late, type, first, last] =
        GENERATE(table<const char*, const char*, const char*, const char*, const char*>({
            {"7", "2,5", "float64", "7", "2.5"},
            {"7", "2,500", "string", "7", "2,500"},
            {"7", "+4400000001", "string", "7", "+4400000001"},
            {"7.5", "1,234.5", "float64", "7.5", "1234.5"},
            {"7.125", "1.234,5", "float64", "7125", "1234.5"},
            {"0.125", "1.234,5", "string", "0.125", "1.234,5"},
            {"", "2,5", "float64", "<null>", "2.5"},
            {"01/02/2024", "13/02/2024", "date", "2024-02-01", "2024-02-13"},
            {"1.5", "0.1234567890123456789", "decimal(38,19)", "1.5000000000000000000", "0.1234567890123456789"},
            {"7,5", "1.234", "float64", "7.5", "1234"},
            {"7,5", "2.5", "string", "7,5", "2.5"},
            {"14/02/2024", "14/02/2024 10:30", "timestamp", "2024-02-14T00:00:00", "2024-02-14T10:30:00"},
            {"14/02/2024", "02/14/2024", "string", "14/02/2024", "02/14/2024"},
            {"2024-01-01T12:00:00Z", "2024-01-01T12:00:00", "string", "2024-01-01T12:00:00Z", "2024-01-01T12:00:00"},
            {"2024-01-01T12:00:00", "2024-01-01T12:00:00Z", "string", "2024-01-01T12:00:00", "2024-01-01T12:00:00Z"},
            {"2024-01-01T12:00:00", "2024-01-01T12:00:00+01:00", "string", "2024-01-01T12:00:00",
             "2024-01-01T12:00:00+01:00"},
        }));
    CAPTURE(usual, late);
    const auto seen = test::table_of(test::text(after_the_sample(usual, late)));
    REQUIRE(seen.types == std::string{"v:"} + type + ",k:string");
    CHECK(seen.values.front()[0] == first);
    CHECK(seen.values.back()[0] == last);
    CHECK(!seen.notices.empty());
}

TEST_CASE("a reader that cannot go back names the type and the spelling that a late cell needs") {
    CHECK(mentions(test::batches_of(test::text(after_the_sample("7", "2,5"))).error,
                   "set schema to 'v:float64' and set decimal to ','"));
}

TEST_CASE("a late value shows the spelling of a given type to every reader") {
    const auto [type, usual, late, last] = GENERATE(table<std::string, const char*, const char*, const char*>({
        {"timestamp", "14/02/2024", "14/02/2024 10:30", "2024-02-14T10:30:00"},
        {"date", "01/02/2024", "13/02/2024", "2024-02-13"},
        {"float64", "7", "2,5", "2.5"},
    }));
    mr::table_options options;
    options.schema = mr::schema::from_string("v:" + type);
    const auto from = test::text(after_the_sample(usual, late));
    for (const test::outcome& seen : {test::table_of(from, options), test::batches_of(from, options)}) {
        REQUIRE(seen.error.empty());
        CHECK(seen.values.back()[0] == last);
    }
}

TEST_CASE("a value that does not fit a given type is an error that names what would read it") {
    const auto [type, cells, hint] = GENERATE(table<const char*, const char*, const char*>({
        {"decimal(9,2)", "£4.20", "set currency to '£'"},
        {"float64", "1,500", "set thousands to ','"},
        {"int64", "1,5", "\"1,5\" is not an int64; change the type"},
        {"int64", "18446744073709551615", "change its type in schema to uint64"},
        {"timestamp", "2024-01-01 00:00:00.000000001", "to timestamp(ns)"},
        {"date", "01/02/2024", "'%d/%m/%Y' or '%m/%d/%Y'"},
    }));
    mr::table_options options;
    options.schema = mr::schema::from_string(std::string{"v:"} + type);
    const std::string error = inferred_from(cells, options).error;
    CAPTURE(error);
    CHECK(mentions(error, hint));
}
