#include "support/support.hpp"

#include <millrace/millrace.h>

#include <thread>

namespace {

const std::string three_rows = "n,s,z\n1,ab,0\n,,0\n3,cde,0\n";

/// Checks the layout that Arrow's specification gives for those rows, and releases the stream.
void check_three_rows(ArrowArrayStream& stream) {
    ArrowSchema schema{};
    ArrowArray part{};
    ArrowArray end{};
    REQUIRE(stream.get_schema(&stream, &schema) == 0);
    REQUIRE(stream.get_next(&stream, &part) == 0);
    REQUIRE(stream.get_next(&stream, &end) == 0);
    stream.release(&stream);
    CHECK(end.release == nullptr);
    REQUIRE(schema.n_children == 3);
    CHECK(std::string{schema.format} + schema.children[0]->format + schema.children[1]->format == "+slu");
    CHECK(std::string{schema.children[1]->name} == "s");

    // A consumer may move a child out, and release its parent first.
    ArrowArray strings = *part.children[1];
    part.children[1]->release = nullptr;
    const ArrowArray& numbers = *part.children[0];
    CHECK((part.length == 3 && numbers.null_count == 1));
    CHECK((*static_cast<const std::uint8_t*>(numbers.buffers[0]) & 7U) == 0b101);
    CHECK(static_cast<const std::int64_t*>(numbers.buffers[1])[2] == 3);
    std::thread{[&] { part.release(&part); }}.join();
    CHECK(static_cast<const std::int32_t*>(strings.buffers[1])[3] == 5);
    CHECK(std::string_view{static_cast<const char*>(strings.buffers[2]), 5} == "abcde");
    strings.release(&strings);
    schema.release(&schema);
    CHECK((stream.release == nullptr && part.release == nullptr && schema.release == nullptr));
}

} // namespace

TEST_CASE("an Arrow stream of a table outlives the table and its context, on any thread") {
    ArrowArrayStream stream = mr::to_arrow(mr::context{}.block_on(mr::read_table(test::text(three_rows))));
    check_three_rows(stream);
}

TEST_CASE("Arrow's string views hold up to twelve bytes themselves, and point to longer strings") {
    using namespace std::string_view_literals;
    const mr::table rows =
        test::context().block_on(mr::read_table(test::text("s,n\nabcdefghijkl,1\n,2\nABCDEFGHIJKLM,3\nxy,4\n")));
    ArrowArrayStream stream = test::context().block_on(mr::to_arrow_views(rows));
    ArrowSchema schema{};
    ArrowArray part{};
    REQUIRE((stream.get_schema(&stream, &schema) == 0 && stream.get_next(&stream, &part) == 0));
    stream.release(&stream);
    const ArrowArray& strings = *part.children[0];
    CHECK(schema.children[0]->format == "vu"sv);
    REQUIRE((strings.length == 4 && strings.null_count == 1 && strings.n_buffers == 4));
    const auto view_at = [&](std::size_t row) {
        return std::string_view{static_cast<const char*>(strings.buffers[1]) + 16 * row, 16};
    };
    CHECK(view_at(0) == "\14\0\0\0abcdefghijkl"sv);
    CHECK(view_at(1) == std::string(16, '\0'));
    CHECK(view_at(2) == "\15\0\0\0ABCD\0\0\0\0\14\0\0\0"sv);
    CHECK(view_at(3) == "\2\0\0\0xy\0\0\0\0\0\0\0\0\0\0"sv);
    CHECK(std::string_view{static_cast<const char*>(strings.buffers[2]) + 12, 13} == "ABCDEFGHIJKLM");
    CHECK(*static_cast<const std::int64_t*>(strings.buffers[3]) == 27);
    part.release(&part);
    schema.release(&schema);
}

TEST_CASE("an Arrow stream of batches fails with a message, and can be released, after its context has gone") {
    mr::table_options options;
    options.chunk_bytes = 64;
    ArrowArrayStream stream{};
    {
        mr::context context{{.threads = 2}};
        stream = mr::to_arrow(context, mr::read_batches(test::text("n\n" + test::repeat("1\n", 5000)), options));
    }
    ArrowArray part{};
    REQUIRE(stream.get_next(&stream, &part) == 0);
    part.release(&part);
    CHECK(stream.get_next(&stream, &part) != 0);
    CHECK(test::mentions(stream.get_last_error(&stream), "shut down"));
    stream.release(&stream);
}

TEST_CASE("the C interface exports a file, loaded or not, and gives errors with their places") {
    const test::temporary_file input{three_rows};
    const std::unique_ptr<millrace_reader, void (*)(millrace_reader*)> reader{
        millrace_open(input.path.string().c_str()), millrace_close};
    CHECK(millrace_set(reader.get(), "no_such_option", "1") == millrace_usage_error);
    CHECK(millrace_set(reader.get(), "max_rows", "-1") == millrace_usage_error);
    SECTION("a late fault") {
        REQUIRE(millrace_set(reader.get(), "schema", "s:int64") == millrace_ok);
        CHECK(millrace_load(reader.get()) == millrace_parse_error);
        const millrace_error fault = millrace_last_error(reader.get());
        CHECK((fault.line == 2 && fault.field == 2 && fault.offset == 8));
    }
    SECTION("a stream") {
        if (GENERATE(false, true)) REQUIRE(millrace_load(reader.get()) == millrace_ok);
        ArrowArrayStream stream{};
        REQUIRE(millrace_export(reader.get(), &stream) == millrace_ok);
        check_three_rows(stream);
    }
}
