#include "support/support.hpp"

using test::mentions;
using test::rows;

TEST_CASE("a value that a short row lacks is missing on that row's line") {
    mr::table_options options;
    options.ragged = true;
    options.required = {"f"};
    options.chunk_bytes = GENERATE(0U, 1U, 16U);
    const auto seen = test::table_of(test::text("a,b,c,d,e,f\n1\n\n\n\n\n2,,,,,3\n"), options);
    CHECK(seen.error_line == 2);
    CHECK(seen.error_field == 6);
    CHECK(seen.error_offset == 13);
}

TEST_CASE("short rows are padded as far as the selected columns") {
    mr::table_options options;
    options.ragged = true;
    options.columns = {"c", "a"};
    CHECK(test::table_of(test::text("a,b,c,d,e\n1,2,3,4,5\n6\n7,8,9\n"), options).values ==
          rows{{"3", "1"}, {"<null>", "6"}, {"9", "7"}});
}

TEST_CASE("the rejects of a row hold a bounded number of copies of it") {
    const std::size_t cells = GENERATE(10U, 500U, 5000U);
    mr::table_options options;
    options.header = false;
    options.on_error = mr::on_error::null;
    std::vector<mr::field> fields;
    while (fields.size() < cells) fields.emplace_back("c" + std::to_string(fields.size()), mr::type_id::int64);
    options.schema = mr::schema{fields};
    const std::string row = test::repeat("x,", cells - 1) + "x";
    const mr::table loaded = test::context().block_on(mr::read_table(test::text(row), options));
    const std::span<const mr::reject> rejects = loaded.batches()[0].rejects();
    REQUIRE(rejects.size() == cells);
    const auto copies = std::ranges::count(rejects, row, &mr::reject::raw);
    CHECK(rejects[0].raw == row);
    CHECK(rejects[9].raw == row);
    CHECK(copies <= 64);
    CHECK(copies + std::ranges::count(rejects, "", &mr::reject::raw) == std::ssize(rejects));
}

TEST_CASE("a null word is null in quotes too, but not in a column of text") {
    mr::table_options options;
    options.null_words = {"NA", "  "};
    options.trim = GENERATE(true, false);
    const auto seen = test::table_of(test::text("n,s\n1,a\n\"NA\",\"NA\"\n\"  \",NA\n"), options);
    CHECK(seen.types == "n:int64,s:string");
    CHECK(seen.values == rows{{"1", "a"}, {"<null>", "NA"}, {"<null>", "<null>"}});
}

TEST_CASE("under on_error, a row that is not UTF-8 is a reject") {
    mr::table_options options;
    options.on_error = GENERATE(mr::on_error::skip, mr::on_error::null);
    options.chunk_bytes = GENERATE(0U, 1U, 7U);
    options.comment = '#';
    const auto seen = test::table_of(test::text("k,v\n1,é\n2\xFF,a\n#\xFF\n3,\"b\n\xE9\xE9\"\n4,c\n"), options);
    CHECK(seen.types == "k:int64,v:string");
    CHECK(seen.values == rows{{"1", "é"}, {"4", "c"}});
    CHECK(seen.rejects == std::vector<std::string>{"3:1:encoding:2\xFF,a", "6:2:encoding:3,\"b\n\xE9\xE9\""});
    CHECK(mentions(test::table_of(test::text("k,caf\xE9\n1,2\n"), options).error, "name the file's encoding"));
    options.header = false;
    CHECK(mentions(test::table_of(test::text(std::string{"\xFF\xFEk\0\n\0", 6}), options).error, "utf-16"));
}

TEST_CASE("the encoding bytes gives lines and records as they are") {
    mr::table_options options;
    options.encoding = "bytes";
    options.chunk_bytes = GENERATE(0U, 1U);
    CHECK(test::lines_of(test::text("a\xFF\n\xC3\n"), options).values == rows{{"a\xFF"}, {"\xC3"}});
    // The last byte of each is the one that fills the slot of a shortened field.
    CHECK(test::records_of(test::text("a\xFF,\"b\xFF\"\n\"\"\"c\xFF\",\xFF\n"), options).values ==
          rows{{"a\xFF", "b\xFF"}, {"\"c\xFF", "\xFF"}});
    CHECK(mentions(test::message_of<mr::usage_error>([&] { test::table_of(test::text("a\n"), options); }), "on_error"));
}
