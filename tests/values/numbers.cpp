#include "support/support.hpp"

#include <charconv>
#include <fstream>

namespace {

template <class T>
std::vector<std::optional<T>> through_kernels(const std::vector<std::string>& cells, const std::string& type,
                                              bool quoted = false) {
    std::string text = "k,v\n";
    for (const std::string& cell : cells) text += quoted ? "1,\"" + cell + "\"\n" : "1," + cell + '\n';
    mr::table_options options;
    options.schema = mr::schema::from_string("k:int64,v:" + type);
    options.on_error = mr::on_error::null;
    const mr::table loaded = test::context().block_on(mr::read_table(test::text(text), options));
    std::vector<std::optional<T>> values;
    for (const mr::batch& batch : loaded.batches()) {
        for (std::size_t row = 0; row < batch.row_count(); ++row) values.push_back(batch.column(1).get<T>(row));
    }
    return values;
}

template <class T>
bool same_bits(std::optional<T> a, std::optional<T> b) {
    using bytes = std::array<char, sizeof(T)>;
    return a && b ? std::bit_cast<bytes>(*a) == std::bit_cast<bytes>(*b) : a.has_value() == b.has_value();
}

template <class T>
void check_column(const std::vector<std::string>& cells, const std::string& type,
                  const std::vector<std::optional<T>>& expected) {
    test::with_each_kernel([&] {
        for (const bool quoted : {false, true}) {
            const auto values = through_kernels<T>(cells, type, quoted);
            REQUIRE(values.size() == cells.size());
            const auto wrong =
                static_cast<std::size_t>(std::ranges::mismatch(values, expected, same_bits<T>).in1 - values.begin());
            INFO(type << ": " << (wrong < cells.size() ? cells[wrong] : ""));
            REQUIRE(wrong == cells.size());
        }
    });
}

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
        if (random.one_in(40)) cell.clear();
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
    while (cells.size() < 20'000) cells.push_back(random.pick({"", "-"}) + random.digits(1 + random.below(21)));
    damage_some(cells, random, {"-", "x", "/", ":", "é"});
    check_column(cells, "int64", by_standard_library<std::int64_t>(cells));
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
}

TEST_CASE("dates and timestamps agree with std::chrono") {
    using namespace std::chrono;
    test::random random{5};
    std::vector<std::string> days;
    std::vector<std::string> times;
    std::vector<std::optional<mr::date>> expected_days;
    std::vector<std::optional<mr::timestamp>> expected_times;
    const auto padded = [](std::size_t value, std::size_t width) {
        return std::to_string(10'000 + value).substr(5 - width);
    };
    for (int count = 0; count < 20'000; ++count) {
        const std::size_t years = random.one_in(2) ? random.below(10'000) : 100 * random.below(100);
        const std::array parts{random.below(14), random.below(33), random.below(25), random.below(61),
                               random.below(61)};
        const year_month_day calendar{year{static_cast<int>(years)}, month{static_cast<unsigned>(parts[0])},
                                      day{static_cast<unsigned>(parts[1])}};
        const std::string fraction = random.one_in(4) ? random.digits(1 + random.below(6)) : "";
        days.push_back(padded(years, 4) + '-' + padded(parts[0], 2) + '-' + padded(parts[1], 2));
        times.push_back(days.back() + random.pick({" ", "T"}) + padded(parts[2], 2) + ':' + padded(parts[3], 2) + ':' +
                        padded(parts[4], 2) + (fraction.empty() ? "" : '.' + fraction) + random.pick({"", "", "Z"}));
        expected_days.emplace_back();
        expected_times.emplace_back();
        if (random.one_in(20)) {
            days.back()[random.below(10)] = ';';
            times.back()[random.below(19)] = ';';
        } else if (calendar.ok()) {
            expected_days.back() = time_point_cast<mr::date::duration>(sys_days{calendar});
            const auto clock = hours{parts[2]} + minutes{parts[3]} + seconds{parts[4]} +
                               microseconds{std::stoi((fraction + "000000").substr(0, 6))};
            if (parts[2] < 24 && parts[3] < 60 && parts[4] < 60) expected_times.back() = sys_days{calendar} + clock;
        }
    }
    check_column(days, "date", expected_days);
    check_column(times, "timestamp", expected_times);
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
