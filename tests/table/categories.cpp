#include "support/support.hpp"

#include <fstream>
#include <set>

namespace {

mr::table_options typed_as(std::string_view types) {
    mr::table_options options;
    options.schema = mr::schema::from_string(types);
    return options;
}

mr::table coded_table(std::string text, const mr::table_options& options) {
    return test::context().block_on(mr::read_table(test::text(std::move(text)), options));
}

std::vector<std::string> texts_of(const mr::string_cells& cells) { return {cells.begin(), cells.end()}; }

std::vector<std::int32_t> codes_of(const mr::column& values) { return {values.codes().begin(), values.codes().end()}; }

std::string text_written(const mr::table& rows, mr::format format) {
    mr::write_options options;
    options.format = format;
    const test::temporary_file out{""};
    test::context().block_on(mr::write_table(out.path, rows, options));
    std::ifstream in{out.path, std::ios::binary};
    return {std::istreambuf_iterator<char>{in}, {}};
}

/// Cells of every kind that a reader treats specially, and many that differ only late or only in size.
std::string csv_of_awkward_words(unsigned seed) {
    std::vector<std::string> words{"",
                                   "\"\"",
                                   "NA",
                                   "\"NA\"",
                                   " a ",
                                   "a",
                                   "\"a\"",
                                   "\"a,b\"",
                                   "\"say \"\"hi\"\"\"",
                                   "6\" nail",
                                   "\"two\nlines\"",
                                   "=1+1",
                                   "Zürich",
                                   {"a\0", 2},
                                   {"a\0\0", 3}};
    for (std::size_t size = 14; size < 35; ++size) {
        for (const char last : {'x', 'y'}) words.push_back(std::string(size, 'x') + last);
    }
    test::random random{seed};
    std::string text = "id,word\n";
    for (int row = 0; row < 3000; ++row) {
        text += std::to_string(row) + ',';
        text +=
            (random.one_in(3) ? 'w' + std::to_string(random.below(2000)) : words[random.below(words.size())]) + '\n';
    }
    return text;
}

} // namespace

TEST_CASE("a category has a code for each row, and its texts in the order of their first rows") {
    const mr::table rows = coded_table("n,city\n1,Oslo\n2,\n3,\"Bergen\"\n4,Oslo\n5,\"\"\n", typed_as("city:category"));
    CHECK(rows.schema().to_string() == "n:int64,city:category");
    const mr::column& city = rows.batches().front().column("city");
    CHECK(codes_of(city) == std::vector<std::int32_t>{0, 0, 1, 0, 2});
    CHECK(texts_of(city.categories()) == std::vector<std::string>{"Oslo", "Bergen", ""});
    CHECK(texts_of(city.strings()) == std::vector<std::string>{"Oslo", "", "Bergen", "Oslo", ""});
    CHECK(city.get<std::string>(1) == std::nullopt);
    CHECK_THROWS_AS(city.values<std::int32_t>(), mr::usage_error);
    CHECK_THROWS_AS(rows.batches().front().column("n").codes(), mr::usage_error);

    const mr::batch later = rows.batches().front().filter([](std::size_t row) { return row == 1 || row == 2; });
    CHECK(texts_of(later.column("city").categories()) == std::vector<std::string>{"Bergen"});
    CHECK(later.column("city").is_null(0));
}

TEST_CASE("a category reads and writes the same cells as a string, and has each text once") {
    const unsigned seed = GENERATE(1U, 2U);
    const std::string text = csv_of_awkward_words(seed);
    mr::table_options plain = typed_as("word:string");
    mr::table_options coded = typed_as("word:category");
    if (seed == 2) plain.null_words = coded.null_words = {"NA"};
    if (seed == 2) coded.chunk_bytes = 4096;
    CHECK(test::table_of(test::text(text), coded).values == test::table_of(test::text(text), plain).values);

    const mr::table categories = coded_table(text, coded);
    for (const mr::batch& rows : categories.batches()) {
        const std::vector<std::string> texts = texts_of(rows.column("word").categories());
        CHECK(std::set(texts.begin(), texts.end()).size() == texts.size());
    }
    for (const mr::format format : {mr::format::csv, mr::format::jsonl})
        CHECK(text_written(categories, format) == text_written(coded_table(text, plain), format));
}

TEST_CASE("categories are read from JSON at any depth, and pass through Arrow as dictionaries") {
    const std::string types = "level:category,tags:list<category>,user:struct<plan:category>,never:category";
    const std::string text = R"({"level":"info","tags":["a","b","a"],"user":{"plan":"free"},"never":null})"
                             "\n"
                             R"({"level":"w\u0061rn","tags":[],"user":null,"never":null})"
                             "\n"
                             R"({"level":null,"tags":[null,"b"],"user":{"plan":"free"},"never":null})"
                             "\n";
    const test::rows expected{{"info", "[a,b,a]", "{plan:free}", "<null>"},
                              {"warn", "[]", "<null>", "<null>"},
                              {"<null>", "[<null>,b]", "{plan:free}", "<null>"}};
    const mr::table rows = coded_table(text, typed_as(types));
    CHECK(codes_of(rows.batches().front().column("tags").items()) == std::vector<std::int32_t>{0, 1, 0, 0, 1});

    test::outcome seen;
    auto batches = mr::from_arrow(mr::to_arrow(rows));
    while (const auto imported = test::context().block_on(batches.next())) seen.add(*imported);
    CHECK(seen.types == types);
    CHECK(seen.values == expected);
}

TEST_CASE("a batch builder makes categories from text, and drops a refused row's text") {
    mr::batch_builder builder{mr::schema::from_string("kind:category,n:int32")};
    builder.add_row("tram", 1);
    CHECK_THROWS_AS(builder.add_row("ferry", "many"), mr::usage_error);
    builder.add_row(std::nullopt, 2);
    builder.add_row("tram", 3);
    const mr::batch rows = builder.finish();
    CHECK(texts_of(rows.column("kind").categories()) == std::vector<std::string>{"tram"});
    CHECK(rows.column("kind").null_count() == 1);
}
