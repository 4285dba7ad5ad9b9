#include "support/support.hpp"
#include "values/print/numbers.hpp"
#include "values/print/strings.hpp"

#include <bit>
#include <cmath>

using namespace mr::detail;

namespace {

using texts = std::vector<std::string>;

mr::data_type type_spelled(const std::string& name) { return mr::schema::from_string("v:" + name)[0].type; }

texts cell_texts(std::span<const printed_cell> cells, const printed_text& text) {
    texts all;
    for (const printed_cell& cell : cells) all.emplace_back(text.view(cell));
    return all;
}

template <class T>
void check_spellings(const std::string& type, const std::vector<T>& values, const texts& expected) {
    test::with_each_kernel([&] {
        printed_text text;
        std::vector<printed_cell> cells(values.size());
        print_values(type_spelled(type), values.data(), cells, text);
        const texts printed = cell_texts(cells, text);
        const auto [ours, theirs] = std::ranges::mismatch(printed, expected);
        CAPTURE(type);
        REQUIRE(printed.size() == expected.size());
        if (ours != printed.end()) REQUIRE(*ours == *theirs);
    });
}

/// The reference rests on the standard library's to_chars and calendar.
template <class T>
void check_against_reference(const std::string& type, const std::vector<T>& values) {
    const mr::data_type parsed = type_spelled(type);
    texts expected;
    for (std::size_t index = 0; index < values.size(); ++index) {
        std::array<char, slot_bytes> slot{};
        expected.emplace_back(slot.data(), print_value(parsed, values.data(), index, slot.data()));
    }
    check_spellings(type, values, expected);
}

/// Any bits, short decimals, ties, and each power of two and ten with its neighbours.
template <class T, class Word>
std::vector<T> floats_to_print(test::random& random) {
    std::vector<T> values;
    const auto add_with_neighbours = [&](T value) {
        values.insert(values.end(), {value, std::nextafter(value, T{0}), -std::nextafter(value, 2 * value)});
    };
    for (int power = -120; power < 70; ++power) add_with_neighbours(std::ldexp(T{1}, power));
    for (int power = -25; power < 25; ++power) add_with_neighbours(static_cast<T>(std::pow(10.0, power)));
    for (int count = 0; count < 4000; ++count) {
        const auto whole = static_cast<T>(random.bits() >> random.below(64));
        values.push_back(std::bit_cast<T>(static_cast<Word>(random.bits())));
        values.push_back(std::ldexp(whole, -static_cast<int>(random.below(110))));
        values.push_back(-whole / static_cast<T>(std::pow(10.0, static_cast<double>(random.below(16)))));
        values.push_back(std::ldexp(static_cast<T>(random.bits() >> (64 - std::numeric_limits<T>::digits)),
                                    -static_cast<int>(random.below(8))));
    }
    return values;
}

/// Its bytes are not padded, so a sanitizer sees a kernel that reads past them.
struct packed_strings {
    explicit packed_strings(const texts& all) {
        std::string joined;
        for (const std::string& each : all) offsets.push_back(static_cast<std::int32_t>((joined += each).size()));
        bytes.assign(joined.begin(), joined.end());
    }
    [[nodiscard]] string_run run() const { return {offsets.data(), bytes.data(), bytes.size()}; }

    std::vector<std::int32_t> offsets{0};
    std::vector<char> bytes;
};

texts awkward_strings(test::random& random) {
    texts all(300);
    for (std::string& text : all) {
        const std::size_t plain = random.below(30);
        for (std::size_t parts = random.below(random.one_in(3) ? 100 : 4); parts != 0; --parts) {
            text += random.below(plain + 1) != 0
                        ? "x"
                        : random.pick({"\"", ",", ";", "\n", "\r", "\t", " ", "\\", "\x1F", "\x7F", "\u0085", "\u00A0",
                                       "東", "=", "-", "NA", "\uFEFF"});
        }
    }
    return all;
}

} // namespace

TEST_CASE("floats are spelled as Python's repr spells them") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    check_spellings<double>("float64",
                            {0.0, -0.0, 3.0, 0.1, 100000.0, 1e15, 1e16, 1e23, 0.0001, 0.00001, -1.25e-7,
                             1.0000000000000002, 5e-324, 1.7976931348623157e308, 4503599627370495.5, 9007199254740992.0,
                             infinity, -infinity, -std::nan("")},
                            {"0.0", "-0.0", "3.0", "0.1", "100000.0", "1000000000000000.0", "1e+16", "1e+23", "0.0001",
                             "1e-05", "-1.25e-07", "1.0000000000000002", "5e-324", "1.7976931348623157e+308",
                             "4503599627370495.5", "9007199254740992.0", "inf", "-inf", "NaN"});
    check_spellings<float>("float32", {0.1F, -2.5F, 16777216.0F, 1e-10F, 3.4028235e38F, 1234567.9F},
                           {"0.1", "-2.5", "16777216.0", "1e-10", "3.4028235e+38", "1234567.9"});
}

TEST_CASE("integers, decimals, dates and times are spelled in full") {
    using limits = std::numeric_limits<std::int64_t>;
    check_spellings<std::int64_t>("int64", {0, -7, 10'000'000'000'000'000, limits::min(), limits::max()},
                                  {"0", "-7", "10000000000000000", "-9223372036854775808", "9223372036854775807"});
    check_spellings<std::uint64_t>("uint64", {~std::uint64_t{0}}, {"18446744073709551615"});
    check_spellings<mr::decimal>("decimal(38,2)", {{0, 0}, {5, 0}, {0 - std::uint64_t{1250}, -1}, {0, 1}},
                                 {"0.00", "0.05", "-12.50", "184467440737095516.16"});
    check_spellings<std::int32_t>("date", {0, -1, 19782, -719'528, 2'932'896},
                                  {"1970-01-01", "1969-12-31", "2024-02-29", "0000-01-01", "9999-12-31"});
    check_spellings<std::int64_t>("time", {0, 86'399'999'999}, {"00:00:00", "23:59:59.999999"});
    check_spellings<std::int64_t>("timestamp(utc)", {-1, 1'709'283'600'000'000},
                                  {"1969-12-31T23:59:59.999999Z", "2024-03-01T09:00:00Z"});
    check_spellings<std::int64_t>("timestamp(ns)", {1, limits::min()},
                                  {"1970-01-01T00:00:00.000000001", "1677-09-21T00:12:43.145224192"});
}

TEST_CASE("a date past any calendar is refused, not wrapped round") {
    CHECK_THROWS_AS(check_spellings<std::int32_t>("date", {0x7FFF'FFFF}, {""}), mr::usage_error);
    CHECK_THROWS_AS(check_spellings<std::int64_t>("timestamp", {0x7FFF'FFFF'FFFF'FFFF}, {""}), mr::usage_error);
}

TEST_CASE("each printer of values agrees with the reference") {
    test::random random{16};
    check_against_reference("float64", floats_to_print<double, std::uint64_t>(random));
    check_against_reference("float32", floats_to_print<float, std::uint32_t>(random));
    std::vector<std::int64_t> words;
    std::vector<std::int32_t> halves;
    std::vector<std::int32_t> days;
    std::vector<std::int64_t> instants;
    std::vector<std::int64_t> clocks;
    std::vector<mr::decimal> decimals;
    for (std::int32_t count = 0; count < 2000; ++count) {
        words.push_back(static_cast<std::int64_t>(random.bits()) >> random.below(64));
        halves.push_back(static_cast<std::int32_t>(words.back()));
        days.push_back(count < 1500 ? 10'000 + count : static_cast<std::int32_t>(random.below(4'000'000)) - 900'000);
        clocks.push_back(
            static_cast<std::int64_t>(random.below(86'400) * 1'000'000 + random.below(count % 2 + 1) * 731));
        instants.push_back(days.back() * 86'400'000'000 + clocks.back());
        decimals.push_back(
            {static_cast<std::uint64_t>(words.back()), (words.back() >> 63) + (count % 50 == 0 ? 1 : 0)});
    }
    for (const char* type : {"int64", "uint64", "timestamp(ns,utc)"}) check_against_reference(type, words);
    for (const char* scale : {"0", "1", "15", "16", "38"})
        check_against_reference(std::string{"decimal(38,"} + scale + ')', decimals);
    check_against_reference("int32", halves);
    check_against_reference("date", days);
    check_against_reference("time", clocks);
    check_against_reference("timestamp", instants);
}

TEST_CASE("each printer of strings agrees with the reference") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        test::random random{seed};
        const texts strings = awkward_strings(random);
        const packed_strings packed{strings};
        const field_quoting rules{seed % 2 == 0 ? "," : ",;\t|", "NA", seed > 9, static_cast<formula_rule>(seed % 3)};
        texts as_json;
        texts as_fields;
        std::string_view expected_formula;
        for (const std::string& each : strings) {
            std::string room(most_json_bytes(each.size() + 1), '\0');
            as_json.emplace_back(room.data(), print_json_string(each, room.data()));
            as_fields.emplace_back(room.data(), rules.print(each, room.data(), expected_formula));
        }
        test::with_each_kernel([&] {
            printed_text text;
            std::vector<printed_cell> cells(strings.size());
            print_json_strings(packed.run(), cells, text);
            REQUIRE(cell_texts(cells, text) == as_json);
            std::string_view formula;
            rules.print(packed.run(), cells, text, formula);
            REQUIRE(cell_texts(cells, text) == as_fields);
            REQUIRE(formula == expected_formula);
        });
    }
}
