#include "columns.hpp"

#include "infer/observe.hpp"
#include "infer/policy.hpp"

using namespace std::chrono;

namespace {

/// Enough copies of each cell to fill a tile, since a few odd cells are left to the reference.
template <class T>
void check_variants(const std::string& type, const std::vector<std::pair<std::string, std::optional<T>>>& cases,
                    const mr::table_options& options = {}) {
    std::vector<std::string> cells;
    std::vector<std::optional<T>> expected;
    for (const auto& [cell, value] : cases) {
        // The first case starts each tile, so that the tile is tidied whatever the other cell is.
        cells.insert(cells.end(), 32, cases.front().first);
        expected.insert(expected.end(), 32, cases.front().second);
        cells.insert(cells.end(), 32, cell);
        expected.insert(expected.end(), 32, value);
    }
    test::check_column(cells, type, expected, options);
}

/// Each # becomes any digit, and each N any but zero.
std::string with_digits(std::string_view pattern, test::random& random) {
    std::string text;
    for (const char byte : pattern)
        text += byte == '#' ? random.digits(1) : byte == 'N' ? std::to_string(1 + random.below(9)) : std::string{byte};
    return text;
}

} // namespace

TEST_CASE("numbers with blanks, a plus or thousands marks have their values, and near misses have none") {
    constexpr std::nullopt_t bad = std::nullopt;
    mr::table_options options;
    options.thousands = ",";
    check_variants<double>("float64",
                           {{"  1,234.5 ", 1234.5},
                            {"-12,345,678", -12'345'678},
                            {"+1,000.25", 1000.25},
                            {"+7", 7},
                            {"1,00,000", 100'000},
                            {"999", 999},
                            {"1,234e2", 123'400},
                            {"   ", bad},
                            {"1,2345", bad},
                            {"1234,567", bad},
                            {"0,123", bad},
                            {"1,234,56", bad},
                            {",123", bad},
                            {"1.5,000", bad},
                            {"+-5", bad},
                            {"+ 5", bad},
                            {"1 2", bad},
                            {"1,,234", bad},
                            {std::string(60, ' ') + '3', 3}},
                           options);
    options.decimal = ',';
    options.thousands = ".";
    check_variants<std::int64_t>("int64",
                                 {{"1.234", 1234},
                                  {" -9.223.372.036.854.775.807", -9'223'372'036'854'775'807},
                                  {"9.223.372.036.854.775.808", bad},
                                  {"+12", 12},
                                  {"1.23", bad},
                                  {"1,5", bad}},
                                 options);
    check_variants<bool>("bool", {{" true", true}, {"F  ", false}, {"t rue", bad}});
}

TEST_CASE("the variants of ISO times have their values, and near misses have none") {
    constexpr std::nullopt_t bad = std::nullopt;
    const mr::timestamp ten = sys_days{2024y / 3 / 1} + 10h;
    check_variants<mr::timestamp>("timestamp(utc)", {{"2024-03-01 11:00:00+0100", ten},
                                                     {"2024-03-01 10:00:00+00", ten},
                                                     {"2024-03-01T04:30:00.25 -05:30", ten + 250ms},
                                                     {"2024-03-01 10:00:00.000001 UTC", ten + 1us},
                                                     {" 2024/03/01 10:00:00 Z ", ten},
                                                     {"2024-03-01T10:00", ten},
                                                     {"2024/03/01", ten - 10h},
                                                     {"2024/03-01 10:00:00", bad},
                                                     {"2024-03-01 10:00:00 .5", bad},
                                                     {"2024-03-01 10:00:00.1 2", bad},
                                                     {"2024-03-01 10:00:00  UTC", bad},
                                                     {"2024-03-01 10:00:00+2400", bad},
                                                     {"2024-03-01 10:00:00+01:0", bad},
                                                     {"2024-03-01 10:00:00.+01", bad},
                                                     {"2024-03-01 10:0x", bad}});
    check_variants<mr::date>("date", {{"2024/03/01", sys_days{2024y / 3 / 1}}, {"2023/02/29", bad}});
}

TEST_CASE("a weekday must be that of its date") {
    mr::table_options options;
    options.column_formats = {{"v", "%a, %d %b %Y"}};
    check_variants<mr::date>("date",
                             {{"Fri, 01 Mar 2024", sys_days{2024y / 3 / 1}},
                              {"sun, 28 Dec 1969", sys_days{1969y / 12 / 28}},
                              {"Monday, 4 Mar 2024", sys_days{2024y / 3 / 4}},
                              {"Sat, 01 Mar 2024", std::nullopt},
                              {"Fry, 01 Mar 2024", std::nullopt}},
                             options);
}

TEST_CASE("a column that stays in doubt gets the type that observing every cell gives") {
    using patterns = std::vector<std::string_view>;
    // Those of a family leave some doubt by themselves, and one may settle it for another.
    const std::vector<patterns> families{
        {"N.###", "N#.N##", "-N.N##", "0.###", "N.#", "N,#", "N.###,#", "N.###.###", "N###", "N.###e+0#", "N.#e9##"},
        {"+44N########", "-N", "0N#", "N,N", "N,0#", "N#E#", "N#e-#", "inf", "N## N## N##", "1##.1##.1##.N##"},
        {"N###################", "N##################", "9007199254740###", "N.N#################N", "N#.#",
         "0N##################"},
        {"01/0N/202#", "0N/0N/2#", "2#/01/202#", "01/2#/202#", "0N/0N/202# 1#:00", "0000-00-00", "0000-0N-0N"},
        {"202#-0N-0N 10:00:00", "202#-0N-0N 10:00:00Z", "202#-0N-0N", "202#/0N/0N 10:00:00+01", "202#-0N-3#"}};
    const auto seed = GENERATE(range(0U, 150U));
    test::random random{seed};
    const patterns& family = families[seed % families.size()];
    const std::string_view usual = family[random.below(random.one_in(2) ? 2 : family.size())];
    const std::string_view late = family[random.below(family.size())];
    const bool between_semicolons = random.one_in(2);
    CAPTURE(seed, usual, late, between_semicolons);

    std::vector<std::string> cells(700);
    for (std::string& cell : cells) cell = with_digits(usual, random);
    for (int count = 0; count < 3; ++count) cells[100 + random.below(600)] = with_digits(late, random);
    const mr::detail::value_syntax syntax;
    const mr::detail::column_terms terms{.syntax = syntax, .between_semicolons = between_semicolons};
    mr::detail::evidence facts;
    const std::string start = between_semicolons ? "x;" : "x\t";
    std::string input = start + "v\n";
    for (const std::string& cell : cells) {
        observe(facts, cell, terms);
        input += start + cell + '\n';
    }
    mr::table_options options;
    options.header = true;
    options.delimiter = start.back();
    CHECK(test::table_of(test::text(input), options).types == "x:string,v:" + to_string(resolve(facts, terms).type));
}

TEST_CASE("a cell that matters only after a much later one is not passed over") {
    struct late_case {
        std::string first_cells, usual, last_cell, type;
    };
    const auto [first_cells, usual, last_cell, type] = GENERATE(values<late_case>({
        {"\"01/02/2024\"\n", "01/02/2024\n", "13/02/2024\n", "string"},
        {"01/02/9999 10:00:00\n", "01/02/2024 10:00:00\n", "13/02/2024 10:00:00.123456789\n", "string"},
        {"01/02/9999\n", "01/02/2024\n", "13/02/2024 10:00:00.123456789\n", "string"},
        {"9007199254740993\n1.5e-10\n1.5e-21\n", "1\n", "0.12345678901234567891\n", "decimal(38,22)"},
    }));
    CAPTURE(first_cells);
    const std::string input = "v\n" + test::repeat(usual, 100) + first_cells + test::repeat(usual, 11'000) + last_cell;
    mr::table_options options;
    options.quoting = mr::quoting::none;
    options.infer_from_all_rows = true;
    const test::outcome streamed = test::batches_of(test::text(input), options);
    CHECK(streamed.error.empty());
    CHECK(streamed.types == "v:" + type);
}
