#include "support/support.hpp"

using test::mentions;
using test::rows;

namespace {

const rows& two_trades() {
    static const rows values{{"2024-03-14", "250.5"}, {"2024-03-15", "20.25"}};
    return values;
}

bool has_notice(const test::outcome& seen, std::string_view part) {
    return std::ranges::any_of(seen.notices, [&](const std::string& each) { return mentions(each, part); });
}

} // namespace

TEST_CASE("what stands above a table is skipped with a notice, the same on a stream") {
    const std::string body = "2024-03-14,250.5\n2024-03-15,20.25\n";
    const auto [above, told] = GENERATE(table<std::string, const char*>({
        {"Sales report,\n\nday,amount\n", "skipped the title"},
        {"Sales\nby day\nday,amount\n", "skipped the title"},
        {"# Sites: north, south, and west\n# Ask the lab, \"please\nday,amount\n", "2 lines up to here for comments"},
        {"# Station data\n#day,amount\n", "with the header on line 2"},
        {"#Version: 1\n#Fields: day amount\n#Date: today\n", "with the header on line 2"},
        {test::repeat("// a note\n", 300) + "day,amount\n", "300 lines up to here for comments"},
    }));
    CAPTURE(above.substr(0, 99));
    const auto seen = test::table_of(test::text(above + body));
    CHECK(seen.types == "day:date,amount:float64");
    CHECK(seen.values == two_trades());
    CHECK(has_notice(seen, told));
    CHECK(test::batches_of(test::trickle(above + body, 7)).values == two_trades());
}

TEST_CASE("facts above a header of years are skipped") {
    const auto seen =
        test::table_of(test::text("\"Source\",\"Bank\",\n\n\"Updated\",\"2024-01-25\",\n\n"
                                  "\"Land\",\"Code\",\"2022\",\"2023\",\n\"Aland\",\"ALA\",\"11\",\"12\",\n"));
    CHECK(seen.types == "Land:string,Code:string,2022:int64,2023:int64");
}

TEST_CASE("a row that starts with the mark of the comments above is kept if it could be data") {
    CHECK(test::table_of(test::text("#ff0000,1\n#00ff00,2\nblue,3\n")).values.size() == 3);
    CHECK(test::table_of(test::text("# Colours\n#ff0000,1\nblue,3\n")).values.size() == 2);
    CHECK(test::table_of(test::text("# Colours\nc,n\nblue,1\n#ff0000,2\n# more\nred,3\n")).values.size() == 3);
    CHECK(test::table_of(test::text("# of items,n\n1,2\n")).types == "# of items:int64,n:int64");
}

TEST_CASE("a plan skips only what each input has above its table") {
    const auto [inspected, read, row_count] = GENERATE(table<std::string, std::string, std::size_t>({
        {"Title\n\n5,a,9\n4,b,6\n", "7,d,1\n8,e,3\n3,f,2\n", 3},
        {"Title\n\n5,a,9\n4,b,6\n", "Title\nSubtitle\n\n7,d,1\n8,e,3\n", 2},
        {"Title\n\nid,x,y\n1,2,3\n", "id,x,y\n4,5,6\n", 1},
        {"# One\n# Two\nid,x\n1,2\n", "# One\nid,x\n3,4\n# More\n5,6\n", 2},
        {"# Colours\n#ff0000,1\nblue,3\n", "# Colours\n#ff0000,1\nblue,3\n", 2},
    }));
    CAPTURE(inspected, read);
    mr::table_options options;
    options.plan = test::context().block_on(mr::inspect(test::text(inspected)));
    const auto seen = test::table_of(test::text(read), options);
    CHECK(seen.error.empty());
    CHECK(seen.values.size() == row_count);
}

TEST_CASE("a first row is data if only a word for null stands above the values") {
    CHECK(test::table_of(test::text("Alice,NA,London\nBob,31,Paris\nCy,40,Rome\n")).values.size() == 3);
    CHECK(test::table_of(test::text("land,NA,EU\nx,1,2\n")).types == "land:string,NA:int64,EU:int64");
    CHECK(test::table_of(test::text("well,Na\nx,1.5\ny,2.5\n")).types == "well:string,Na:float64");
}

TEST_CASE("two places for the header are an error that gives both, and a table above another is not dropped") {
    const std::string error = test::table_of(test::text("Exported,2024-01-01\n\na,b\n1,2\n3,4\n")).error;
    CHECK((mentions(error, "set skip_rows to 2") && mentions(error, "if not, set skip_rows to 0")));
    const auto two = test::batches_of(test::text("a,b\n1,2\n3,4\n\nx,y,z\n1,2,3\n"));
    CHECK(two.values.size() == 2);
    CHECK(two.error_line == 5);
    CHECK(test::table_of(test::text("a,b,c\nx,1,2\n\ny,none,3\nz,4,5\nw,6,7\n")).values.size() == 4);
}

TEST_CASE("a footer is counted however far it is and wherever the chunks end") {
    const std::string body = "day,id,amount\n" + test::repeat("2024-03-14,501,250.5\n", GENERATE(2U, 10'100U));
    mr::table_options options;
    const std::size_t cut = GENERATE(3U, 9U);
    options.chunk_bytes = body.size() < 100 ? cut : body.size() + cut;
    CHECK(
        mentions(test::table_of(test::text(body + "Total,,9\n\n***END***\n"), options).error, "set skip_footer to 2"));
    const auto padded = test::table_of(test::text(body + "Grand Total: 2,,\nPage 1 of 1,,\n"), options);
    CHECK(padded.values.back()[0] == "Page 1 of 1");
    CHECK(has_notice(padded, "set skip_footer to 2"));
    CHECK_FALSE(mentions(test::table_of(test::text(body + "2024-03-15,502\n"), options).error, "set skip_footer"));
}

TEST_CASE("skipping bad rows is not advised where most rows would go") {
    CHECK_FALSE(mentions(test::table_of(test::text("a,b,c\n1,2\n3,4\n5,6\n")).error, "on_error"));
    CHECK(mentions(test::table_of(test::text("a,b\n1,2\n3,4,5\n6,7\n")).error, "set on_error to skip"));
}

TEST_CASE("stray quotes between tabs never swallow rows in silence") {
    const std::size_t before = GENERATE(0U, 10'100U);
    const auto from =
        test::text("id\ttitle\n" + test::repeat("0\tx\n", before) + "1\t\"Night Train\n2\tHarbour\n3\t12\"\n");
    mr::table_options options;
    options.on_error = GENERATE(mr::on_error::fail, mr::on_error::skip);
    for (const auto& seen : {test::table_of(from, options), test::records_of(from)}) {
        CHECK(seen.error_line == before + 2);
        CHECK((mentions(seen.error, "set quoting to none") && mentions(seen.error, "set quoting to standard")));
    }
    options.quoting = mr::quoting::standard;
    CHECK(test::table_of(from, options).values.size() == before + 1);
}

TEST_CASE("quotes between tabs are text where they enclose no field") {
    CHECK(test::table_of(test::text("id\tname\n1\t\"Blue Moon\" rose\n")).values == rows{{"1", "\"Blue Moon\" rose"}});
    CHECK(test::table_of(test::text("id\tmemo\tn\n1\t\"two\nlines\"\t2\n")).values == rows{{"1", "two\nlines", "2"}});
}
