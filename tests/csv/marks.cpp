#include "support/support.hpp"

using test::mentions;
using test::rows;

namespace {

mr::table_options with_delimiter(const char* mark) {
    mr::table_options options;
    options.delimiter = mark;
    return options;
}

mr::table_options for_dump(mr::dialect whose, const char* schema = "") {
    mr::table_options options;
    options.dialect = whose;
    options.schema = mr::schema::from_string(schema);
    return options;
}

} // namespace

TEST_CASE("a long delimiter matches leftmost, and its parts alone are text") {
    const auto seen =
        test::table_of(test::text("a||b||c\nx|y|||z||\n||||\n 1 || \"p||q\" ||||\n"), with_delimiter("||"));
    CHECK(seen.values == rows{{"x|y", "|z", "<null>"}, {"1", "p||q", "<null>"}});
    CHECK(seen.notices.back() == "(memory): skipped 1 empty row");
}

TEST_CASE("errors in other grammars have the place and the text of the input") {
    mr::table_options options = with_delimiter(GENERATE("<->", "whitespace"));
    options.schema = mr::schema::from_string("b:int64");
    options.quote = '\'';
    const std::string gap = options.delimiter == "<->" ? "<->" : " \t ";
    const auto value = test::table_of(test::text("a" + gap + "b\n'x''y'" + gap + "oops\n"), options);
    CHECK(value.error_offset == 15);
    CHECK(value.error_field == 2);
    options.on_error = mr::on_error::skip;
    const auto quote = test::table_of(test::text("a" + gap + "b\n'x'y" + gap + "1\nz" + gap + "2\n"), options);
    CHECK(quote.rejects == std::vector<std::string>{"2:1:quote:'x'y" + gap + "1"});
    CHECK(quote.values == rows{{"z", "2"}});
}

TEST_CASE("where blanks part fields, those around a line and before a comment count for nothing") {
    mr::table_options options = with_delimiter("whitespace");
    options.comment = '#';
    options.escape = '\\';
    options.trim = GENERATE(true, false);
    const auto from = test::text("  a\tb \r\n \t\n   # note\n1  x\\ \n\"2\" #y  ");
    CHECK(test::table_of(from, options).values == rows{{"1", "x "}, {"2", "#y"}});
    CHECK(test::records_of(from, options).values == rows{{"a", "b"}, {"1", "x "}, {"2", "#y"}});
}

TEST_CASE("a long comment mark counts only whole and at the start of a line") {
    mr::read_options options;
    options.comment = "//";
    options.chunk_bytes = GENERATE(0U, 1U, 2U);
    const auto from = test::text("// a;\"b\n/x,y\nz,//\n/\n//");
    CHECK(test::records_of(from, options).values == rows{{"/x", "y"}, {"z", "//"}, {"/"}});
    CHECK(test::lines_of(from, options).values == rows{{"/x,y"}, {"z,//"}, {"/"}});
}

TEST_CASE("with another quote, the double quote is text") {
    mr::table_options options;
    options.quote = '\'';
    const auto seen = test::table_of(test::text("n;s\n'1';\"a\"\n2;'\"b;'''\n3;\"\n"), options);
    CHECK(seen.types == "n:int64,s:string");
    CHECK(seen.values == rows{{"1", "\"a\""}, {"2", "\"b;'"}, {"3", "\""}});
}

TEST_CASE("marks that cannot work are usage errors") {
    const auto refused = [](const char* delimiter, const char* comment) {
        mr::table_options options = with_delimiter(delimiter);
        options.comment = comment;
        return !test::message_of<mr::usage_error>([&] { test::table_of(test::text("a\n"), options); }).empty();
    };
    CHECK_FALSE(refused("#|", "#"));
    CHECK(refused("", "#"));
    CHECK(refused("\",\"", "#"));
    CHECK(refused("\xFE", "#"));
    CHECK(refused("|", "#|"));
    CHECK(refused("whitespace", "REM "));
    CHECK(refused(std::string(33, '-').c_str(), "#"));
}

TEST_CASE("each dump has the backslash sequences of its manual") {
    const auto from = test::text(R"(\b\f\n\r\t\v\Z\q\\\N,\101\7\0019\x41\x4g\xg\303\251)");
    mr::table_options options = for_dump(mr::dialect::postgres);
    options.delimiter = ',';
    CHECK(test::records_of(from, options).values == rows{{"\b\f\n\r\t\vZq\\N", "A\a\0019A\x04gxgé"}});
    options.dialect = mr::dialect::mysql;
    CHECK(test::records_of(from, options).values ==
          rows{{"\bf\n\r\tv\x1Aq\\N", std::string{"1017"} + '\0' + "019x41x4gxg303251"}});
}

TEST_CASE("in a dump, empty and blank fields are text") {
    const mr::dialect whose = GENERATE(mr::dialect::postgres, mr::dialect::mysql);
    CHECK(test::table_of(test::text("a\n\n\\N\n \n\"\n"), for_dump(whose)).values ==
          rows{{"a"}, {""}, {"<null>"}, {" "}, {"\""}});
    CHECK(test::table_of(test::text("\t\nx\t\n\n"), for_dump(whose)).values == rows{{"", ""}, {"x", ""}});
    mr::table_options options = for_dump(whose);
    options.null_words = {"", "NULL"};
    CHECK(test::table_of(test::text("\tNULL\tNUL\\L\n"), options).values == rows{{"<null>", "<null>", "NULL"}});
}

TEST_CASE("a dump has a header only where that is evident") {
    const auto named = test::table_of(test::text("id\tname\n1\ta\n2\tb\n"), for_dump(mr::dialect::postgres));
    CHECK(named.types == "id:int64,name:string");
    CHECK(mentions(named.notices.at(0), "set header to false"));
    CHECK(test::table_of(test::text("id\tname\na\tb\n"), for_dump(mr::dialect::postgres)).values.size() == 2);
    CHECK(test::table_of(test::text("id\tname\na\tb\n"), for_dump(mr::dialect::postgres, "name:string")).values ==
          rows{{"a", "b"}});
}

TEST_CASE("PostgreSQL's end mark ends the data, and only on a line of its own") {
    mr::table_options options = for_dump(mr::dialect::postgres);
    options.chunk_bytes = GENERATE(range(0U, 6U));
    const std::string text = "1\t\\.\n2\ta\\\n\\.\n\\." + std::string{GENERATE("", "\r\n\nALTER TABLE \xFF;\n3\tb\n")};
    const rows expected{{"1", "."}, {"2", "a\n."}};
    const auto seen = test::table_of(test::text(text), options);
    CHECK(seen.values == expected);
    CHECK(seen.error.empty());
    CHECK(test::records_of(test::trickle(text, 1), options).values == expected);
}

TEST_CASE("sequences that spell no UTF-8 are a fault of their row") {
    mr::table_options options = for_dump(mr::dialect::postgres);
    const auto from = test::text("1\ta\n2\tcaf\\351\n3\tb\n");
    CHECK(mentions(test::records_of(from, options).error, "line 2, field 2"));
    options.on_error = mr::on_error::skip;
    CHECK(test::table_of(from, options).rejects == std::vector<std::string>{"2:2:encoding:2\tcaf\\351"});
}

TEST_CASE("a carriage return is text in a MySQL dump, unless every line ends with one") {
    const mr::table_options options = for_dump(mr::dialect::mysql);
    CHECK(test::table_of(test::text("\ra\tb\r\nc\td\n"), options).values == rows{{"\ra", "b\r"}, {"c", "d"}});
    const auto saved_on_windows = test::table_of(test::text("a\t1\r\nb\t\\N\r\n"), options);
    CHECK(saved_on_windows.values == rows{{"a", "1"}, {"b", "<null>"}});
    CHECK(mentions(saved_on_windows.notices.at(0), "CRLF"));
}

TEST_CASE("a line feed is text in a MySQL dump whose lines end in CRLF") {
    mr::table_options options = for_dump(mr::dialect::mysql);
    options.chunk_bytes = GENERATE(0U, 1U, 5U);
    const std::size_t before = GENERATE(0U, 200U);
    const std::string text =
        test::repeat("n\r\n", before) + "two\nlines\r\n\na\\\r\nb\r\n" + test::repeat("n\r\n", 9) + "last";
    test::with_each_kernel([&] {
        const rows values = test::table_of(test::text(text), options).values;
        REQUIRE(values.size() == before + 12);
        CHECK(values[before][0] == "two\nlines");
        CHECK(values[before + 1][0] == "\na\r\nb");
    });
    CHECK(test::records_of(test::text("1\ta\nb\r\n2\tc\r\n"), options).values == rows{{"1", "a\nb"}, {"2", "c"}});
}

TEST_CASE("in Spark's dialect a backslash escapes only inside quotes, and only a quote or a backslash") {
    mr::table_options options;
    options.dialect = mr::dialect::spark;
    options.chunk_bytes = GENERATE(0U, 1U, 3U);
    const std::string text = "a,b\n"
                             R"("said \"no\", twice",C:\new\)"
                             "\n"
                             R"("C:\\temp\x\\",\)"
                             "\n";
    const rows expected{{R"(said "no", twice)", R"(C:\new\)"}, {R"(C:\temp\x\)", "\\"}};
    test::with_each_kernel([&] { CHECK(test::table_of(test::text(text), options).values == expected); });
    CHECK(test::table_of(test::text(text)).values == expected);
}

TEST_CASE("the end of a DOS file is no data") {
    const std::string text =
        std::string{"k,v\r\n1,\"a\x1A\"\r\n2,\"b\""} + GENERATE("\x1A", "\r\n\x1A", "\r\n\x1A\x1A\x1A", "\r\n\x1A\r\n");
    mr::table_options options;
    options.chunk_bytes = GENERATE(0U, 1U, 3U);
    const auto seen = test::table_of(test::trickle(text, 5), options);
    CHECK(seen.values == rows{{"1", "a\x1A"}, {"2", "b"}});
    CHECK(seen.notices.empty());
    CHECK(test::records_of(test::text(text), options).values.size() == 3);
    options.skip_footer = 1;
    CHECK(test::table_of(test::text(text), options).values.size() == 1);
}
