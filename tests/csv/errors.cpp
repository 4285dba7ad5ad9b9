#include "support/support.hpp"

using test::mentions;

TEST_CASE("a missing file is an error that names the path") {
    const auto missing = std::filesystem::temp_directory_path() / "no such\x1B[2J file.csv";
    try {
        test::context().block_on(mr::read_table(missing));
        FAIL("no error");
    } catch (const mr::io_error& failure) {
        CHECK(failure.path() == missing);
        CHECK(mentions(failure.what(), "no such\\x1B[2J file.csv: cannot open"));
    }
}

TEST_CASE("a fault names the file, the line and the cause, after every row before it") {
    struct fault {
        const char* row;
        const char* cause;
        std::size_t field;
        std::uint64_t offset_in_row;
    };
    const auto bad =
        GENERATE(fault{"3,caf\xE9", "\\xE9 is not valid UTF-8", 2, 5}, fault{"3,\"open", "never closed", 2, 2},
                 fault{"3", "has 1 field", 0, 0}, fault{"3,c,d", "has 3 fields", 0, 0},
                 fault{"7kg,c", "\"7kg\" is not an int64", 1, 0}, fault{"3,\"c\"d", "closing quote", 2, 5});
    const std::size_t good_rows = GENERATE(1U, 30'000U);
    const std::string before = "k,v\r\n" + test::repeat("1,\"a\r\nb\"\r\n", good_rows);
    const test::temporary_file file{before + bad.row + "\r\n4,e\r\nx,f\r\n"};
    mr::table_options options;
    options.schema = mr::schema::from_string("k:int64");
    options.chunk_bytes = 5000;

    const auto seen = test::batches_of(file.path, options);
    CAPTURE(seen.error);
    CHECK(seen.values.size() == good_rows);
    CHECK(seen.error_line == 2 + 2 * good_rows);
    CHECK(seen.error_field == bad.field);
    CHECK(seen.error_offset == before.size() + bad.offset_in_row);
    CHECK(mentions(seen.error, file.path.filename().string() + ": line " + std::to_string(2 + 2 * good_rows)));
    CHECK(mentions(seen.error, bad.cause));
}

TEST_CASE("of two bad values, the one earlier in the file is reported") {
    mr::table_options options;
    options.schema = mr::schema::from_string("a:int64,b:int64");
    options.columns = {"b", "a"};
    CHECK(test::batches_of(test::text("a,b\n1,2\nx,y\nz,4\n"), options).error_offset == 8);
    CHECK(test::batches_of(test::text("a,b\n1,2\n3,y\nz,4\n"), options).error_offset == 10);
}

TEST_CASE("an empty file is an empty table, and a header alone has columns") {
    const test::temporary_file empty{GENERATE("", "\n\r\n", "\xEF\xBB\xBF")};
    const mr::table nothing = test::context().block_on(mr::read_table(empty.path));
    CHECK(nothing.row_count() == 0);
    CHECK(nothing.schema().empty());
    CHECK(test::records_of(empty.path) == test::outcome{});
    CHECK(test::batches_of(test::text("a,b")).types == "a:string,b:string");
}

TEST_CASE("a message shows users' text without letting it act on a terminal") {
    mr::table_options options;
    options.schema = mr::schema::from_string("k:int64");
    const auto seen =
        test::batches_of(test::text("k\n\"é\x1B[31m\n\xC2\x9B" + std::string(500, 'x') + "\"\n"), options);
    CHECK(mentions(seen.error, "\"é\\x1B[31m\\n\\xC2\\x9Bxxx"));
    CHECK(seen.error.size() < 300);
}

TEST_CASE("options that cannot work are usage errors") {
    const auto refused = [](auto change) {
        mr::table_options options;
        change(options);
        return !test::message_of<mr::usage_error>([&] { test::table_of(test::text("a,b\n1,2\n"), options); }).empty();
    };
    CHECK(refused([](auto& options) { options.delimiter = '\n'; }));
    CHECK(refused([](auto& options) { options.delimiter = options.comment = ';'; }));
    CHECK(refused([](auto& options) { options.thousands = "."; }));
    CHECK(refused([](auto& options) { options.encoding = "no-such-encoding"; }));
    CHECK(refused([](auto& options) { options.encoding = "cp1252//IGNORE"; }));
    CHECK(refused([](auto& options) { options.date_format = "%d/%q/%Y"; }));
    CHECK(refused([](auto& options) { options.columns = {"a", "A"}; }));
}
