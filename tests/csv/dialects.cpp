#include "support/support.hpp"

using test::mentions;
using test::rows;

TEST_CASE("the delimiter is found, the same on a pipe as in a file") {
    const auto [text, second] = GENERATE(table<const char*, const char*>({
        {"a,b\n1,x;y\n2,z\n", "x;y"},
        {"a;b\n1;2,5\n2;3,5\n", "2,5"},
        {"Time, s;Voltage, V\n0,1;2,5\n0,2;2,75\n", "2,5"},
        {"Datum\tBetrag, EUR\n31.01.2024\t12,50\n", "12,50"},
        {"id,min|max\n1,2|3\n4,5|6\n", "2|3"},
        {"a\tb\n1\tx, y, z\n2\tw\n", "x, y, z"},
        {"a|b\n1|\"x,y\"\n", "x,y"},
        {"\"a,1\";\"b,2\"\n\"x,y\";\"z,w\"\n", "z,w"},
        {"sep=:\r\na:b\r\n1:x,y\r\n", "x,y"},
        {"\xEF\xBB\xBF\"sep=;\"\na;b\n1;x\n", "x"},
    }));
    CAPTURE(text);
    const auto seen = test::records_of(test::text(text));
    REQUIRE(seen.values.at(1).size() == 2);
    CHECK(seen.values[1][1] == second);
    CHECK(test::records_of(test::trickle(text, 1)).values == seen.values);
}

TEST_CASE("each quoting mode accepts what it says") {
    using enum mr::quoting;
    // Null stands for an error.
    const auto [line, fields] = GENERATE(table<const char*, std::array<const char*, 4>>({
        {"\"a\"\"b\"", {"a\"b", "a\"b", "a\"b", "\"a\"\"b\""}},
        {"6\" nail", {"6\" nail", nullptr, "6\" nail", "6\" nail"}},
        {"\"a\" ", {"a", nullptr, "a ", "\"a\" "}},
        {"\"a\"b", {nullptr, nullptr, "ab", "\"a\"b"}},
        {"\"a", {nullptr, nullptr, "a", "\"a"}},
    }));
    for (const mr::quoting mode : {standard, strict, lenient, none}) {
        mr::read_options options;
        options.quoting = mode;
        const char* field = fields[static_cast<std::size_t>(mode)];
        const auto seen = test::records_of(test::text(std::string{"k,"} + line), options);
        CAPTURE(line, mode);
        CHECK(seen.values == (field != nullptr ? rows{{"k", field}} : rows{}));
        CHECK(seen.error_field == (field != nullptr ? 0 : 2));
    }
}

TEST_CASE("escapes and comments work wherever a chunk ends") {
    mr::read_options options;
    options.escape = '\\';
    options.comment = '#';
    options.chunk_bytes = GENERATE(range(0U, 12U));
    CHECK(test::records_of(test::text("# it's \"open\na\\,b,\"c\\\"\n#d\"\n#x\ne\\\\,#f\\\ng\n"), options).values ==
          rows{{"a,b", "c\"\n#d"}, {"e\\", "#f\ng"}});
}

TEST_CASE("blanks, empty rows and a trailing empty column are harmless, and are counted") {
    const auto seen = test::table_of(test::text(" n , s ,\n\n 1 , \" a \" ,\n,,\n2,b c ,\n"));
    CHECK(seen.types == "n:int64,s:string");
    CHECK(seen.values == rows{{"1", " a "}, {"2", "b c"}});
    CHECK(seen.notices == std::vector<std::string>{"(memory): skipped 2 empty rows"});
    mr::table_options options;
    options.trim = false;
    CHECK(test::table_of(test::text("n, s\n1, a \n"), options).values == rows{{"1", " a "}});
}

TEST_CASE("no-break spaces around a name are trimmed as blanks are") {
    // The last byte of "à" is that of a no-break space.
    const auto from = test::text("\u00A0 id,unit\u00A0price\u202F\u00A0,voilà\n1,2,3\n");
    CHECK(test::table_of(from).types == "id:int64,unit\u00A0price:int64,voilà:int64");
    mr::table_options options;
    options.trim = false;
    CHECK(test::table_of(from, options).types == "\u00A0 id:int64,unit\u00A0price\u202F\u00A0:int64,voilà:int64");
}

TEST_CASE("repeated and empty names are renamed, and names match in any case unless that is ambiguous") {
    CHECK(test::table_of(test::text("a,,a,a_2\n1,2,3,4\n")).types == "a:int64,column_2:int64,a_3:int64,a_2:int64");
    mr::table_options options;
    options.columns = {"FARE", "id"};
    CHECK(test::table_of(test::text("id,ID,Fare\n1,2,3\n"), options).values == rows{{"3", "1"}});
    CHECK(mentions(test::table_of(test::text("Id,ID,Fare\n1,2,3\n"), options).error, "no single column"));
}

TEST_CASE("rows can be skipped, limited and padded, and unselected columns are not converted") {
    mr::table_options options;
    options.skip_rows = 1;
    options.skip_footer = 1;
    options.ragged = true;
    options.schema = mr::schema::from_string("b:int64");
    options.columns = {"c", "a"};
    const auto from = test::text("an \"odd title\na,b,c\n1,x,3\n4\n7,y,9\nTotal: 3 rows\n\n");
    CHECK(test::table_of(from, options).values == rows{{"3", "1"}, {"<null>", "4"}, {"9", "7"}});
    options.max_rows = 1;
    CHECK(test::table_of(from, options).values == rows{{"3", "1"}});
}

TEST_CASE("each limit refuses with the name of its option") {
    mr::table_options options;
    options.max_columns = 2;
    CHECK(mentions(test::table_of(test::text("a,b,c\n1,2,3\n"), options).error, "raise max_columns"));
    options.max_record_bytes = 8;
    const auto seen = test::batches_of(test::text("a,b\n1,345678\n1,3456789\n"), options);
    CHECK(seen.values.size() == 1);
    CHECK(mentions(seen.error, "line 3: the record is longer than 8 bytes"));
}
