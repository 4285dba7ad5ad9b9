#include "columns.hpp"

#include <charconv>
#include <fstream>

using test::check_column;
using test::same_bits;

namespace {

/// The standard library's reading of the whole text.
template <class T>
std::vector<std::optional<T>> by_standard_library(const std::vector<std::string>& cells) {
    std::vector<std::optional<T>> values;
    for (const std::string& cell : cells) {
        T value{};
        const char* const end = cell.data() + cell.size();
        const auto [stop, fault] = std::from_chars(cell.data(), end, value);
        values.push_back(stop == end && fault == std::errc{} ? std::optional{value} : std::nullopt);
    }
    return values;
}

void damage_some(std::vector<std::string>& cells, test::random& random, std::initializer_list<const char*> marks) {
    for (std::string& cell : cells) {
        if (random.one_in(30)) cell.insert(random.below(cell.size() + 1), random.pick(marks));
        const bool is_sparse_run = (&cell - cells.data()) / 300 % 7 == 6;
        if (is_sparse_run ? !random.one_in(5) : random.one_in(40)) cell.clear();
    }
}

} // namespace

TEST_CASE("integer columns agree with std::from_chars") {
    test::random random{3};
    std::vector<std::string> cells{"0",
                                   "-0",
                                   "-",
                                   "9223372036854775807",
                                   "9223372036854775808",
                                   "-9223372036854775808",
                                   "-9223372036854775809",
                                   "2147483647",
                                   "2147483648",
                                   "-2147483648",
                                   "18446744073709551617"};
    // Runs of one length, since a tile chooses its kernel by its longest cell.
    while (cells.size() < 8000) {
        const std::size_t longest = std::array<std::size_t, 4>{3, 7, 10, 21}[cells.size() / 200 % 4];
        cells.push_back(random.pick({"", "-"}) + random.digits(1 + random.below(longest)));
    }
    damage_some(cells, random, {"-", "x", "/", ":", "é"});
    check_column(cells, "int64", by_standard_library<std::int64_t>(cells));
    cells.insert(cells.end(), {"18446744073709551615", "18446744073709551616", "18439999999999999999"});
    check_column(cells, "uint64", by_standard_library<std::uint64_t>(cells));
    check_column(cells, "int32", by_standard_library<std::int32_t>(cells));
}

TEST_CASE("float columns agree with std::from_chars, bit for bit") {
    test::random random{4};
    std::vector<std::string> cells{".",
                                   "-.",
                                   "-",
                                   "1.",
                                   ".5",
                                   "-0.0",
                                   "1e",
                                   "e+05",
                                   "1.2.3",
                                   "1e+0x",
                                   "9007199254740993.0",
                                   "9007199254740992.9",
                                   "4503599627370497.5"};
    // Runs of one style, since a tile chooses its kernel by what it holds.
    for (std::size_t run = 0; run < 400; ++run) {
        const std::size_t longest = run % 4 == 0 ? 7 : run % 4 == 3 ? 18 : 10;
        for (int count = 0; count < 128; ++count) {
            std::string cell =
                random.pick({"", "-"}) + std::to_string(random.below(10)) + random.digits(random.below(longest));
            if (!random.one_in(8)) cell += '.' + random.digits(random.below(longest + 1));
            if (run % 4 == 2) cell += random.pick({"e+0", "E-0", "e-1", "e+1", "e-2", "e", "e-"}) + random.digits(1);
            cells.push_back(cell);
        }
    }
    // Exact ties between two doubles, and their neighbours.
    for (int count = 0; count < 3000; ++count)
        cells.push_back(std::to_string((random.bits() >> 12U) | std::uint64_t{1} << 52U) +
                        random.pick({".5", ".499", ".501"}));
    damage_some(cells, random, {".", "x", "-", "/", ":"});
    check_column(cells, "float64", by_standard_library<double>(cells));
    check_column(cells, "float32", by_standard_library<float>(cells));

    cells.resize(cells.size() / 8);
    const auto expected = by_standard_library<double>(cells);
    for (std::string& cell : cells) std::ranges::replace(cell, '.', ',');
    mr::table_options options;
    options.decimal = ',';
    check_column(cells, "float64", expected, options);
}

TEST_CASE("long fractions that are almost a tie between two doubles are rounded correctly") {
    test::random random{7};
    std::vector<std::string> cells;
    for (int count = 0; count < 6000; ++count) {
        // The midpoint above a double, as a whole number of 2^-bits, written out digit by digit.
        const auto bits = static_cast<unsigned>(30 + random.below(30));
        const std::uint64_t midpoint = random.bits() >> 10U | std::uint64_t{1} << 53U | 1U;
        std::string cell = std::to_string(midpoint >> bits) + '.';
        std::uint64_t rest = midpoint;
        for (std::size_t digits = 9 + random.below(17); digits != 0; --digits) {
            rest = (rest & ((std::uint64_t{1} << bits) - 1)) * 10;
            cell += static_cast<char>('0' + (rest >> bits));
        }
        if (cell.back() != '9' && random.one_in(2)) ++cell.back();
        cells.push_back(cell);
        // Among plain numbers, so that the tile does not give up.
        for (int plain = 0; plain < 3 && count % 2 == 0; ++plain)
            cells.push_back("1." + random.digits(random.below(25)));
    }
    check_column(cells, "float64", by_standard_library<double>(cells));
}

TEST_CASE("a mostly empty text column keeps each value in its row") {
    test::random random{8};
    std::string csv = "k,v\n";
    test::rows expected;
    for (int row = 0; row < 2000; ++row) {
        const std::size_t kind = random.below(40);
        csv += std::string{"k,"} + (kind < 5 ? std::array{"a", " b ", "\"c\"\"d\"", "\"\"", "NA"}[kind] : "") + '\n';
        expected.push_back({"k", kind < 4 ? std::array{"a", "b", "c\"d", ""}[kind] : "<null>"});
    }
    mr::table_options options;
    options.null_words = {"NA"};
    test::with_each_kernel([&] { CHECK((test::table_of(test::text(csv), options).values == expected)); });
}

TEST_CASE("the published number tables give their exact bits, through parse_as and the kernels") {
    const auto folder = test::shared_data("numbers");
    if (!folder) return;
    std::vector<std::string> cells;
    std::vector<std::optional<float>> floats;
    std::vector<std::optional<double>> doubles;
    for (const auto& entry : std::filesystem::directory_iterator{*folder}) {
        std::ifstream lines{entry.path()};
        std::uint32_t half = 0;
        std::uint32_t single = 0;
        std::uint64_t twice = 0;
        for (std::string cell; lines >> std::hex >> half >> single >> twice >> cell; cells.push_back(cell)) {
            floats.emplace_back(std::bit_cast<float>(single));
            doubles.emplace_back(std::bit_cast<double>(twice));
            if (!same_bits(mr::parse_as<float>(cell), floats.back()) ||
                !same_bits(mr::parse_as<double>(cell), doubles.back()))
                FAIL(cell);
        }
    }
    CHECK(cells.size() >= 60'000);
    check_column(cells, "float32", floats);
    check_column(cells, "float64", doubles);
}

TEST_CASE("decimal columns have the digits of their text, at every precision and scale") {
    __extension__ using wide = __int128;
    const auto [precision, scale] =
        GENERATE(table<std::size_t, std::size_t>({{18, 2}, {5, 0}, {4, 4}, {16, 15}, {38, 6}, {38, 20}}));
    test::random random{precision + scale};
    std::vector<std::string> cells{".", "-.", "-", "1.2.3", "..", "1..", "-0", ".0"};
    while (cells.size() < 1200) {
        const std::size_t longest = std::array<std::size_t, 3>{4, 15, 34}[cells.size() / 130 % 3];
        cells.push_back(random.pick({"", "-"}) + random.digits(random.below(longest)) +
                        (random.one_in(6) ? "" : '.' + random.digits(random.below(scale + 2))));
    }
    damage_some(cells, random, {".", "x", "/", ":"});

    std::vector<std::optional<mr::decimal>> expected;
    for (const std::string& cell : cells) {
        const std::string number = cell.substr(cell.starts_with('-') ? 1 : 0);
        const std::size_t point = std::min(number.find('.'), number.size());
        const std::string fraction = number.substr(std::min(point + 1, number.size()));
        const bool is_number =
            point + fraction.size() != 0 &&
            (number.substr(0, point) + fraction).find_first_not_of("0123456789") == std::string::npos;
        std::string digits = number.substr(0, point) + (fraction + std::string(scale, '0')).substr(0, scale);
        digits.erase(0, digits.find_first_not_of('0'));
        expected.emplace_back();
        if (!is_number || digits.size() > precision || fraction.find_first_not_of('0', scale) != std::string::npos)
            continue;
        wide value = 0;
        for (const char digit : digits) value = value * 10 + (cell.starts_with('-') ? '0' - digit : digit - '0');
        expected.back() = {static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64U)};
    }
    check_column(cells, "decimal(" + std::to_string(precision) + ',' + std::to_string(scale) + ')', expected);
}

TEST_CASE("bool columns take their words in any letter case, and nothing that only resembles them") {
    const std::vector<std::pair<std::string, std::optional<bool>>> words{
        {"true", true},    {"TRUE", true}, {"tRue", true}, {"false", false}, {"False", false},
        {"1", true},       {"0", false},   {"T", true},    {"f", false},     {"yes", true},
        {"N", false},      {"", {}},       {"tru", {}},    {"truee", {}},    {"fals", {}},
        {"falsehood", {}}, {"10", {}},     {"\x11", {}},   {"\x10", {}},     {"4rue", {}}};
    test::random random{8};
    std::vector<std::string> cells;
    std::vector<std::optional<bool>> expected;
    while (cells.size() < 500) {
        const auto& [word, value] = words[random.below(words.size())];
        cells.push_back(word);
        expected.push_back(value);
    }
    check_column(cells, "bool", expected);

    mr::table_options options;
    options.null_words = {"f"};
    check_column<bool>({"t", "f", "F"}, "bool", {true, std::nullopt, false}, options);
}

TEST_CASE("a text column undoubles quotes at every place in a vector") {
    test::random random{9};
    std::string csv = "k;v\n";
    test::rows expected;
    for (int row = 0; row < 600; ++row) {
        std::string text = "x";
        for (std::size_t size = random.below(200); text.size() < size;) text += random.one_in(4) ? '"' : 'a';
        expected.push_back({"1", text.substr(random.below(2))});
        csv += "1;\"";
        for (const char byte : expected.back()[1]) csv.append(byte == '"' ? 2 : 1, byte);
        csv += "\"\n";
    }
    test::with_each_kernel([&] { CHECK((test::table_of(test::text(csv)).values == expected)); });
}
