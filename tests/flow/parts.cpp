#include "support/support.hpp"

namespace {

std::vector<mr::split_point> points_of(const mr::source& from, std::size_t parts, const mr::table_options& options) {
    return test::context().block_on(mr::split_points(from, parts, options));
}

/// All the parts, one after another, up to the first error.
test::outcome in_parts(const mr::source& from, std::size_t parts, mr::table_options options) {
    const auto points = points_of(from, parts, options);
    REQUIRE(points.size() == parts + 1);
    test::outcome all;
    for (std::size_t index = 0; index < parts && all.error.empty(); ++index) {
        options.byte_range = mr::split_range{points[index], points[index + 1]};
        test::outcome part = test::table_of(from, options);
        part.values.insert(part.values.begin(), all.values.begin(), all.values.end());
        part.rejects.insert(part.rejects.begin(), all.rejects.begin(), all.rejects.end());
        all = part;
    }
    return all;
}

std::string as_utf16(std::string_view latin1) {
    std::string units = "\xFF\xFE";
    for (const char byte : latin1) units += {byte, '\0'};
    return units;
}

} // namespace

TEST_CASE("split points are the record starts at or after equal shares, and never inside quotes") {
    const std::string text = "a,b\n" + test::repeat("1,\"x\n2,y\n3,z\"\r\n", 100);
    mr::table_options options;
    options.chunk_bytes = GENERATE(0, 7, 100);
    const auto points = points_of(test::text(text), 7, options);
    CHECK(points.front() == mr::split_point{});
    CHECK(points.back().offset == text.size());
    for (std::size_t index = 1; index < 7; ++index) {
        const std::uint64_t record = (points[index].offset - 4) / 15;
        CHECK(points[index].offset == 4 + record * 15);
        CHECK(points[index].line == 2 + record * 3);
        CHECK(points[index].offset - text.size() * index / 7 < 16);
    }
}

TEST_CASE("the parts of a table hold its rows and rejects once each, with their places in the whole") {
    const auto seed = GENERATE(range(0U, 45U));
    test::random random{seed};
    mr::table_options options;
    options.encoding = std::array{"utf-8", "cp1252", "utf-16le"}[seed % 3];
    if (!test::has_encoding(options.encoding)) return;
    options.schema = mr::schema::from_string("n:int64");
    options.on_error = mr::on_error::skip;
    options.chunk_bytes = random.one_in(2) ? 0 : 1 + random.below(40);
    std::string text = random.pick({"", "A title\n\n", "sep=;\n"}) + "n;s\n0;a\n0;b\n0;c\n";
    for (int row = 0; row < 30; ++row) {
        text += random.pick({"1", "22", "333", "4", "5", "1.5"}) + ';' +
                random.pick({"a", "\"b\n7;c\"", "6\" d", "", seed % 3 == 0 ? "é" : "\xE9"}) +
                random.pick({"\n", "\r\n", "\r", "\n\n"});
    }
    CAPTURE(seed, text);
    const mr::source from = test::text(seed % 3 == 2 ? as_utf16(text) : text);
    const test::outcome whole = test::table_of(from, options);
    REQUIRE(whole.error.empty());
    REQUIRE(whole.values.size() + whole.rejects.size() == 33);
    for (const std::size_t parts : {1, 2, 5, 80}) {
        CAPTURE(parts);
        const test::outcome joined = in_parts(from, parts, options);
        CHECK(joined.error.empty());
        CHECK(joined.types == whole.types);
        CHECK(joined.values == whole.values);
        CHECK(joined.rejects == whole.rejects);
    }
}

TEST_CASE("an error in a part has its line and offset in the whole file") {
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64");
    const test::temporary_file input{"n,s\n" + test::repeat("1,\"a\nb\"\n", 500) + "x,c\n"};
    const test::outcome joined = in_parts(input.path, 4, options);
    CHECK(joined.error_line == 1002);
    CHECK(joined.error_offset == 4004);
}

TEST_CASE("what cannot be split is refused with the reason") {
    mr::table_options options;
    const auto refusal = [&](const mr::source& from) {
        return test::message_of<mr::usage_error>([&] { points_of(from, 2, options); });
    };
    CHECK(test::mentions(refusal(test::trickle("a\n1\n", 2)), "stream"));
    options.encoding = "iso-2022-jp";
    if (!test::has_encoding(options.encoding)) return;
    CHECK(test::mentions(refusal(test::text("a\n1\n")), "iso-2022-jp"));
}
