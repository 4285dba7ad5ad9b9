#include "support/support.hpp"

namespace {

/// A limit on the rows rules a brief sample out, even one that is never reached.
test::outcome with_full_sample(const std::string& input, mr::table_options options) {
    options.max_rows = 1'000'000;
    return test::table_of(test::text(input), options);
}

/// Each column keeps to one kind of value, and may turn to another for one row or for all that follow.
std::vector<std::vector<std::string>> turning_columns(test::random& random, std::span<const std::string_view> values) {
    constexpr std::size_t row_count = 2500;
    std::vector<std::vector<std::string>> columns(3);
    for (std::vector<std::string>& cells : columns) {
        cells.assign(row_count, std::string{values[random.below(values.size())]});
        if (random.one_in(2)) continue;
        const std::size_t first = random.below(row_count);
        std::fill_n(&cells[first], random.one_in(2) ? 1 : row_count - first, values[random.below(values.size())]);
    }
    return columns;
}

} // namespace

TEST_CASE("a brief sample of CSV gives the table and the notices of a full one") {
    constexpr std::array<std::string_view, 14> values{
        "7",   "2.5", "",           "word",       "true",       "NA",       "007",
        "2,5", "5%",  "2024-03-01", "01/02/2024", "13/02/2024", "1.250,50", "2024-03-01 10:00:00"};
    const auto seed = GENERATE(range(0U, 80U));
    CAPTURE(seed);
    test::random random{seed};
    const auto columns = turning_columns(random, values);
    const char delimiter = random.one_in(2) ? ';' : '\t';
    std::string input = std::string{"id"} + delimiter + 'a' + delimiter + 'b' + delimiter + "c\n";
    for (std::size_t row = 0; row < columns[0].size(); ++row) {
        input += std::to_string(row);
        for (const auto& cells : columns) input += delimiter + cells[row];
        input += '\n';
    }
    mr::table_options options;
    options.chunk_bytes = 20'000;
    const test::outcome brief = test::table_of(test::text(input), options);
    const test::outcome full = with_full_sample(input, options);
    CHECK(brief.types == full.types);
    CHECK(brief.notices == full.notices);
    CHECK(brief.values.size() == columns[0].size());
    CHECK((brief == full));
}

TEST_CASE("a brief sample of JSON gives the table and the notices of a full one") {
    constexpr std::array<std::string_view, 11> values{
        "7", "2.5", "", "null", R"("word")", "true", "[]", "[1]", "{}", R"({"x":1})", R"({"x":null,"y":"z"})"};
    const auto seed = GENERATE(range(0U, 40U));
    CAPTURE(seed);
    test::random random{seed};
    const auto columns = turning_columns(random, values);
    std::string input;
    for (std::size_t row = 0; row < columns[0].size(); ++row) {
        input += R"({"id":)" + std::to_string(row);
        for (char key = 'a'; const auto& cells : columns) {
            if (const char name = key++; !cells[row].empty()) input += std::string{",\""} + name + "\":" + cells[row];
        }
        input += "}\n";
    }
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.chunk_bytes = 20'000;
    const test::outcome brief = test::table_of(test::text(input), options);
    const test::outcome full = with_full_sample(input, options);
    CHECK(brief.types == full.types);
    CHECK(brief.notices == full.notices);
    CHECK(brief.values.size() == columns[0].size());
    CHECK((brief == full));
}
