#include "support/support.hpp"

namespace {

/// Reads the table with each kind of sample, and returns it.
test::outcome same_with_either_sample(const std::string& input, mr::table_options options = {}) {
    options.chunk_bytes = 20'000;
    test::outcome brief = test::table_of(test::text(input), options);
    options.max_rows = 1'000'000; // A limit rules a brief sample out, even one that is never reached.
    const test::outcome full = test::table_of(test::text(input), options);
    CHECK(brief.types == full.types);
    CHECK(brief.notices == full.notices);
    CHECK(brief.error == full.error);
    CHECK((brief == full));
    return brief;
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
    CHECK(same_with_either_sample(input, options).values.size() == columns[0].size());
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
    CHECK(same_with_either_sample(input, options).values.size() == columns[0].size());
}

TEST_CASE("the format of a given type is judged by a full sample") {
    mr::table_options options;
    options.schema = mr::schema::from_string("x:float64");
    const std::string late_point = "id;x\n" + test::repeat("0;1\n", 600) + "0;1.250\n";
    CHECK(test::mentions(same_with_either_sample(late_point, options).notices.at(0), "with a decimal point"));

    options.on_error = mr::on_error::null;
    const std::string mostly_commas = "id;x\n" + test::repeat("0;1.5\n", 600) + test::repeat("0;2,5\n", 3000);
    CHECK(same_with_either_sample(mostly_commas, options).rejects.size() == 600);
}

TEST_CASE("advice that depends on the share of words counts those of a full sample") {
    const std::string input =
        "id,x\n" + test::repeat("0,$5\n", 200) + test::repeat("0,unknown\n", 320) + test::repeat("0,$7\n", 3000);
    CHECK(test::mentions(same_with_either_sample(input).notices.at(0), "currency"));
}

TEST_CASE("progress does not go back when a read starts again with a full sample") {
    const std::string input = test::repeat("{\"a\":123456789}\n", 4000) + "{\"a\":1.5}\n";
    std::vector<std::uint64_t> reports;
    mr::table_options options;
    options.chunk_bytes = 20'000;
    options.on_progress = [&](const mr::progress& now) { reports.push_back(now.bytes_done); };
    CHECK(test::table_of(test::text(input), options).types == "a:float64");
    CHECK(std::ranges::is_sorted(reports));
    CHECK(reports.back() == input.size());
}
