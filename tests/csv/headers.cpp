#include "support/support.hpp"

using test::mentions;
using test::rows;

TEST_CASE("a header that is one cell short has a column of row names") {
    const auto [text, types] = GENERATE(table<const char*, const char*>({
        {"\"x\",\"y\"\n\"1\",2,5\n\"2\",4,25\n", "column_1:int64,x:int64,y:int64"},
        {"\"x\"\t\"y\"\n\"a\"\t\"b\"\t\"c\"\n", "column_1:string,x:string,y:string"},
        {"\"x\";\"column_1\"\n\"a\";1;2\n", "column_1_1:string,x:int64,column_1:int64"},
        {"\"x\"\t\n\"a\"\t1\t2\n", ""},
        {"\"x\"\n\"a\",1\n\"b\",2\n", "column_1:string,x:int64"},
        {"x\ty\nTP53\t1\t2\nBRCA1\t3\t4\n", "column_1:string,x:int64,y:int64"},
        {"x,y\noak,1.5,3\nelm,2.25,8\n", "column_1:string,x:float64,y:int64"},
        {"x,y\n1,2,\n3,4,\n", "x:int64,y:int64"},
        {"x,y\na,1,\nb,2,\nc,3,see note\n", ""},
        {"x\ty\na\t1\t2\na\t3\t4\n", ""},
    }));
    CAPTURE(text);
    const auto seen = test::table_of(test::text(text));
    CHECK(seen.types == types);
    if (mentions(types, "column_1")) CHECK(mentions(seen.notices.at(0), "row names"));
}

TEST_CASE("row names are found with a type for every named column too") {
    mr::table_options options;
    options.schema = mr::schema::from_string("x:float64,y:int32");
    CHECK(test::table_of(test::text("x\ty\na\t1\t2\nb\t3\t4\n"), options).types == "column_1:string,x:float64,y:int32");
}

TEST_CASE("values that an unquoted comma has split are not taken for row names") {
    const auto from = test::text(
        GENERATE("k,v\n1,2,5\n3,4,25\n", "name,sum\nAl,1,200.50\nBo,2,300.00\n", "name,age\nDoe, J,30\nRoe, A,41\n"));
    CHECK(mentions(test::table_of(from).error, "set skip_rows to 1 and set header to false"));
    mr::table_options options;
    options.skip_rows = 1;
    options.header = false;
    CHECK(test::table_of(from, options).values.size() == 2);
}

TEST_CASE("rows under the header are skipped before types are inferred, however many they are") {
    mr::table_options options;
    options.comment = '#';
    const std::size_t groups = GENERATE(1U, 4000U);
    options.skip_after_header = 3 * groups;
    const std::string text =
        "k,v\r\n" + test::repeat("m,\"km\n/h\"\r\n# note\r\n,\r\n\r\n", groups) + "1,2.5\r\n3,x,y\r\n";
    const auto seen = test::batches_of(test::trickle(text, 999), options);
    CHECK(seen.types == "k:int64,v:float64");
    CHECK(seen.values == rows{{"1", "2.5"}});
    CHECK(seen.error_line == 3 + 5 * groups);
    options.skip_after_header += 10;
    const auto none = test::table_of(test::text(text), options);
    CHECK(none.types == "k:string,v:string");
    CHECK(none.values.empty());
}

TEST_CASE("empty rows are kept on request, as nulls") {
    mr::table_options options;
    options.keep_empty_rows = true;
    options.chunk_bytes = GENERATE(0U, 1U);
    const std::vector<std::string> nulls(3, "<null>");
    const auto seen = test::table_of(test::text("a,b,c\r\n\r\n1,x,2\r\n,\r\n , , , \r\n"), options);
    CHECK(seen.values == rows{nulls, {"1", "x", "2"}, nulls, nulls});
    CHECK(seen.types == "a:int64,b:string,c:int64");
    CHECK(seen.notices.empty());
    options.header = false;
    CHECK(test::table_of(test::text("\n\n1\n\n2\n"), options).values ==
          rows{{"<null>"}, {"<null>"}, {"1"}, {"<null>"}, {"2"}});
}

TEST_CASE("an input of nothing but empty rows has rows only if a schema says what they are") {
    mr::table_options options;
    options.keep_empty_rows = true;
    options.header = false;
    CHECK(test::table_of(test::text("\n,\n"), options).values.empty());
    options.schema = mr::schema::from_string("a:int64,b:string,c:date");
    CHECK(test::table_of(test::text("\n,\n"), options).values == rows(2, {"<null>", "<null>", "<null>"}));
    options.header = true;
    CHECK(test::table_of(test::text("\n,\n"), options).values.empty());
}

TEST_CASE("empty rows above the header are counted") {
    mr::table_options options;
    if (GENERATE(false, true)) options.schema = mr::schema::from_string("a:int64,b:int64");
    const std::size_t pairs = GENERATE(1U, 12'000U);
    const auto seen = test::table_of(test::text(test::repeat("\r\n,\r\n", pairs) + "a,b\r\n1,2\r\n,\r\n"), options);
    CHECK(seen.notices ==
          std::vector<std::string>{"(memory): skipped " + std::to_string(2 * pairs + 1) + " empty rows"});
}

TEST_CASE("without a header, a schema that lists the columns sets the width") {
    mr::table_options options;
    options.header = false;
    options.schema = mr::schema::from_string("n:int64,s:string");
    CHECK(mentions(test::table_of(test::text("1\n2,b\n"), options).error, "but the schema has 2"));
    options.on_error = mr::on_error::skip;
    CHECK(test::table_of(test::text("1,a,x\n2,b\n"), options).values == rows{{"2", "b"}});
    options.ragged = true;
    CHECK(test::table_of(test::text("1\n2,b\n"), options).values == rows{{"1", "<null>"}, {"2", "b"}});
    options.schema = mr::schema::from_string("column_1:int64,column_2:string");
    CHECK(test::table_of(test::text("1\n2,b\n"), options).values == rows{{"1", "<null>"}, {"2", "b"}});
}

TEST_CASE("a repeated header is skipped, with one notice, and is no bad row") {
    const std::size_t before = GENERATE(1U, 12'000U);
    const std::string again = GENERATE("", "\xEF\xBB\xBF") + std::string{"id,v\n3,4\n"};
    mr::table_options options;
    options.on_error = GENERATE(mr::on_error::fail, mr::on_error::skip);
    const auto seen = test::table_of(test::text("id,v\n" + test::repeat("1,2\n", before) + again + again), options);
    CHECK(seen.types == "id:int64,v:int64");
    CHECK(seen.values.size() == before + 2);
    CHECK(seen.rejects.empty());
    REQUIRE(seen.notices.size() == 1);
    CHECK(mentions(seen.notices[0], "line " + std::to_string(before + 2) + ": skipped a row that repeats the header"));
}

TEST_CASE("a repeated header after the bad value that ends a read gets no notice") {
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64");
    const auto seen = test::batches_of(test::text("n,text\n1,a\nx,b\nn,text\n2,c\n"), options);
    CHECK(seen.error_line == 3);
    CHECK(seen.notices.empty());
}

TEST_CASE("a row is kept where the header that it repeats could be a value") {
    CHECK(test::table_of(test::text("name\nAda\nname\n")).values == rows{{"Ada"}, {"name"}});
    mr::table_options options;
    options.header = true;
    CHECK(test::table_of(test::text("1,2\n3,4\n1,2\n"), options).values.size() == 2);
}

TEST_CASE("a first row that fits the types below it is data, unless it ascends as labels do") {
    const auto [text, first_name] = GENERATE(table<const char*, const char*>({
        {"03/14/2024,GROCER,12.10,,15.00\n03/15/2024,PAYROLL,,900.00,915.00\n", "column_1"},
        {"1,2,3\n4,5,6\n7,8,9\n", "column_1"},
        {"7,?,sedan\n2,164,wagon\n", "column_1"},
        {"Ada,1815,1852\nAlan,1912,1954\n", "column_1"},
        {"31 Jan 2024,rent,\"1,200.00\"\n", "column_1"},
        {"p,x,s,n\ne,x,s,y\np,b,s,n\n", "column_1"},
        {"land,2022,2023\nAland,11,12\nBorduria,21,22\n", "land"},
        {"land,2023,2022\n", "land"},
        {"0,1,2\n5,3,9\n2,8,1\n", "0"},
        {"land,1/22/20,1/23/20\nAland,0,4\n", "land"},
        {"\"7\",\"3\"\n1,2\n", "7"},
        {"id,0.5,0.25\n1,0.1,0.3\n", "id"},
        {"name,town\nAda,London\n", "name"},
    }));
    CAPTURE(text);
    CHECK(test::table_of(test::text(text)).types.starts_with(first_name + std::string{":"}));
}

TEST_CASE("the header is taken as it is set, or as the options name it") {
    const auto from = test::text("0.5,0.25\n1.5,2.5\n");
    mr::table_options options;
    CHECK((options.header && options.header == std::nullopt));
    CHECK(mentions(test::table_of(from, options).notices.at(0), "kept as data; if it is the header, set header"));
    options.columns = {"0.25"};
    CHECK(test::table_of(from, options).values == rows{{"2.5"}});
    options.columns.clear();
    options.header = true;
    CHECK(test::table_of(from, options).types == "0.5:float64,0.25:float64");
    options.header = false;
    CHECK_FALSE(options.header);
    CHECK(test::table_of(test::text("a,b\n1,2\n"), options).values.size() == 2);
}
