#include "support/support.hpp"

#include <cerrno>

namespace {

/// A type and one array of it, laid out by hand after Arrow's specification. It borrows its buffers and children.
struct foreign_array {
    foreign_array(const char* format, const char* name, std::int64_t offset, std::int64_t length,
                  std::vector<const void*> parts, const std::vector<foreign_array*>& children = {})
        : buffers{std::move(parts)} {
        for (foreign_array* child : children) {
            child_types.push_back(&child->type);
            child_values.push_back(&child->values);
        }
        type.format = format;
        type.name = name;
        type.n_children = values.n_children = std::ssize(children);
        type.children = child_types.data();
        type.release = [](ArrowSchema* self) { self->release = nullptr; };
        values.length = length;
        values.null_count = -1; // Not counted.
        values.offset = offset;
        values.n_buffers = std::ssize(buffers);
        values.buffers = buffers.data();
        values.children = child_values.data();
        values.release = [](ArrowArray* self) { self->release = nullptr; };
    }
    foreign_array(const foreign_array&) = delete;
    foreign_array& operator=(const foreign_array&) = delete;

    std::vector<const void*> buffers;
    std::vector<ArrowSchema*> child_types;
    std::vector<ArrowArray*> child_values;
    ArrowSchema type{};
    ArrowArray values{};
};

/// Gives one array, and then ends or fails.
struct foreign_stream {
    static foreign_stream& of(ArrowArrayStream* stream) { return *static_cast<foreign_stream*>(stream->private_data); }

    ArrowArrayStream exported() {
        return {[](ArrowArrayStream* self, ArrowSchema* out) {
                    *out = of(self).only->type;
                    return 0;
                },
                [](ArrowArrayStream* self, ArrowArray* out) {
                    const bool is_first = !std::exchange(of(self).has_given, true);
                    *out = is_first ? of(self).only->values : ArrowArray{};
                    return is_first ? 0 : of(self).last_code;
                },
                [](ArrowArrayStream*) -> const char* { return "the line is down"; },
                [](ArrowArrayStream* self) {
                    ++of(self).releases;
                    self->release = nullptr;
                },
                this};
    }

    const foreign_array* only;
    int last_code = 0;
    bool has_given = false;
    int releases = 0;
};

test::outcome imported_from(const foreign_array& whole) {
    foreign_stream stream{&whole};
    test::outcome seen;
    auto batches = mr::from_arrow(stream.exported());
    while (const auto rows = test::context().block_on(batches.next())) seen.add(*rows);
    CHECK(stream.releases == 1);
    return seen;
}

} // namespace

TEST_CASE("the offsets of a sliced Arrow table, its columns and their children add up") {
    const std::array<std::int16_t, 7> numbers{0, 1, 2, 3, 4, 5, 6};
    const std::uint8_t all_but_3 = 0b1111'0111;
    foreign_array small{"s", "n", 1, 5, {&all_but_3, numbers.data()}};

    const std::array<std::int64_t, 7> text_offsets{0, 1, 3, 4, 4, 7, 8};
    foreign_array texts{"U", "s", 2, 4, {nullptr, text_offsets.data(), "abcdefgh"}};

    // The null list covers an item, which must be left out.
    const std::array<std::int32_t, 6> list_offsets{0, 1, 1, 3, 4, 6};
    foreign_array items{"s", "item", 1, 6, {nullptr, numbers.data()}};
    foreign_array lists{"+l", "l", 1, 4, {&all_but_3, list_offsets.data()}, {&items}};

    const std::uint8_t truths = 0b0010'0100;
    foreign_array member{"b", "t", 1, 5, {nullptr, &truths}};
    foreign_array structs{"+s", "u", 1, 4, {&all_but_3}, {&member}};

    foreign_array nothing{"n", "z", 0, 4, {}};
    const foreign_array whole{"+s", "", 1, 3, {nullptr}, {&small, &texts, &lists, &structs, &nothing}};
    const test::outcome seen = imported_from(whole);
    CHECK(seen.types == "n:int32,s:string,l:list<int32>,u:struct<t:bool>,z:string");
    CHECK(seen.values == test::rows{{"2", "", "[2,3]", "{t:false}", "<null>"},
                                    {"<null>", "efg", "<null>", "<null>", "<null>"},
                                    {"4", "h", "[5,6]", "{t:true}", "<null>"}});
}

TEST_CASE("an Arrow dictionary gives its values, and an index outside it is refused") {
    const std::array<std::int32_t, 5> offsets{0, 1, 2, 2, 4};
    const std::uint8_t all_but_2 = 0b1011;
    foreign_array words{"u", "", 1, 3, {&all_but_2, offsets.data(), "xyzz"}};
    const std::array<std::int8_t, 5> indices{2, 0, 99, 1, 3};
    const std::uint8_t valid = 0b1'1011;
    foreign_array coded{"c", "word", 0, 4, {&valid, indices.data()}};
    coded.type.dictionary = &words.type;
    coded.values.dictionary = &words.values;
    CHECK(imported_from(coded).values == test::rows{{"zz"}, {"y"}, {"<null>"}, {"<null>"}});
    coded.values.length = 5;
    CHECK_THROWS_AS(imported_from(coded), mr::usage_error);
}

TEST_CASE("Arrow's other units are converted, and what no column holds is refused by name") {
    const std::array<std::int64_t, 1> ticks{1500};
    const auto as = [&](const char* format) {
        const foreign_array values{format, "when", 0, 1, {nullptr, ticks.data()}};
        return imported_from(values).values.at(0).at(0);
    };
    CHECK(as("tss:") == "1970-01-01T00:25:00");
    CHECK(as("tDm") == "PT1.5S");
    CHECK(as("d:10,2,64") == "15.00");
    for (const char* format : {"ttn", "tdm", "d:3,2,64", "tiD", "w:-8"}) {
        CAPTURE(format);
        CHECK(test::mentions(test::message_of<mr::usage_error>([&] { as(format); }), "column \"when\""));
    }
}

TEST_CASE("Arrow's binary values of a fixed size are text, and a UUID has its dashes") {
    const std::uint8_t all_but_2 = 0b1011;
    const foreign_array codes{"w:3", "code", 1, 3, {&all_but_2, "ABCEUR\xFF\xFF\xFFUSD"}};
    CHECK(imported_from(codes).values == test::rows{{"EUR"}, {"<null>"}, {"USD"}});

    foreign_array ids{
        "w:16", "id", 0, 1, {nullptr, "\x12\x3E\x45\x67\xE8\x9B\x12\xD3\xA4\x56\x42\x66\x14\x17\x40\x00"}};
    CHECK(test::mentions(test::message_of<mr::usage_error>([&] { imported_from(ids); }), "not valid UTF-8"));
    ids.type.metadata = "\1\0\0\0\24\0\0\0ARROW:extension:name\12\0\0\0arrow.uuid";
    CHECK(imported_from(ids).values == test::rows{{"123e4567-e89b-12d3-a456-426614174000"}});
}

TEST_CASE("Arrow's string views are read up to the ends of their buffers, and never past them") {
    const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const std::vector<char> text{letters.begin(), letters.end()};
    const std::int64_t text_bytes = std::ssize(text);
    const auto first_of = [&](std::int32_t size, std::int32_t buffer, std::int32_t offset) {
        const std::vector<std::int32_t> views{size, 'a', buffer, offset};
        const foreign_array values{"vu", "s", 0, 1, {nullptr, views.data(), text.data(), &text_bytes}};
        return imported_from(values).values.at(0).at(0);
    };
    CHECK(first_of(1, 7, 7) == "a");
    for (const auto& [size, offset] : {std::pair{13, 0}, {32, 20}, {33, 0}, {13, 39}})
        CHECK(first_of(size, 0, offset) == letters.substr(offset, size));
    for (const auto& bad : {std::array{13, 0, 40}, {13, 1, 0}, {13, -1, 0}, {13, 0, -1}, {-1, 0, 0}})
        CHECK_THROWS_AS(first_of(bad[0], bad[1], bad[2]), mr::usage_error);
}

TEST_CASE("batches from Arrow stay small when long values follow many short ones") {
    constexpr std::int32_t short_rows = 50'000;
    constexpr std::int32_t long_rows = 300;
    constexpr std::int32_t long_bytes = 100'000;
    const std::string text(long_bytes + 1, 'x');
    const std::array<std::int32_t, 3> offsets{0, 1, long_bytes + 1};
    foreign_array words{"u", "item", 0, 2, {nullptr, offsets.data(), text.data()}};
    std::vector<std::int32_t> picks(short_rows, 0);
    picks.resize(short_rows + long_rows, 1);
    const std::int64_t rows = std::ssize(picks);

    foreign_array coded{"i", "s", 0, rows, {nullptr, picks.data()}};
    coded.type.dictionary = &words.type;
    coded.values.dictionary = &words.values;
    const std::vector<std::int32_t> ones(picks.size(), 1);
    const foreign_array lists{"+vl", "s", 0, rows, {nullptr, picks.data(), ones.data()}, {&words}};
    std::vector<std::int32_t> views;
    for (const std::int32_t pick : picks) views.insert(views.end(), {pick == 0 ? 1 : long_bytes, 'x', 0, 0});
    const std::int64_t text_bytes = std::ssize(text);
    const foreign_array viewed{"vu", "s", 0, rows, {nullptr, views.data(), text.data(), &text_bytes}};

    for (const foreign_array* each : {&std::as_const(coded), &lists, &viewed}) {
        CAPTURE(each->type.format);
        foreign_stream stream{each};
        auto batches = mr::from_arrow(stream.exported());
        std::int64_t seen = 0;
        while (const auto next = test::context().block_on(batches.next())) {
            const std::int64_t longs_before = std::max<std::int64_t>(seen - short_rows, 0);
            seen += static_cast<std::int64_t>(next->row_count());
            CHECK((seen - short_rows - longs_before) * long_bytes < 4'000'000);
        }
        CHECK(seen == rows);
    }
}

TEST_CASE("an Arrow stream is released once, whether it fails or is left") {
    const std::array<std::int64_t, 1> number{7};
    const foreign_array values{"l", "n", 0, 1, {nullptr, number.data()}};
    foreign_stream stream{&values, EIO};
    auto batches = mr::from_arrow(stream.exported());
    const int calls = GENERATE(0, 1, 2);
    if (calls > 0) CHECK(test::context().block_on(batches.next())->row_count() == 1);
    if (calls > 1) {
        const auto next = [&] { test::context().block_on(batches.next()); };
        CHECK(test::mentions(test::message_of<mr::io_error>(next), "the line is down"));
    }
    batches = {};
    CHECK(stream.releases == 1);
}
