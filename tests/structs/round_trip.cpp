#include "structs/support.hpp"

#include <bit>
#include <cmath>

namespace {

namespace chrono = std::chrono;

enum class unnamed : std::uint16_t {};

struct singles {
    bool flag = false;
    std::int8_t i8 = 0;
    std::uint8_t u8 = 0;
    std::int16_t i16 = 0;
    std::uint16_t u16 = 0;
    std::int32_t i32 = 0;
    std::uint32_t u32 = 0;
    long long i64 = 0;
    std::uint64_t u64 = 0;
    float f32 = 0;
    double f64 = 0;
    std::string text = "default";
    std::filesystem::path file;
    test::severity level{};
    unnamed code{};
    chrono::sys_days day;
    chrono::year_month_day calendar{};
    chrono::sys_time<chrono::minutes> minute;
    chrono::sys_time<chrono::milliseconds> milli;
    mr::timestamp_ns nano;
    chrono::seconds wait{};
    chrono::microseconds micro{};
    chrono::duration<double> elapsed{};
    std::optional<test::version> release;
    bool operator==(const singles&) const = default;
};
BOOST_DESCRIBE_STRUCT(singles, (),
                      (flag, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, text, file, level, code, day, calendar,
                       minute, milli, nano, wait, micro, elapsed, release))

struct containers {
    std::optional<singles> maybe;
    std::vector<std::optional<singles>> list;
    std::array<singles, 2> pair;
    std::map<std::string, singles> by_name;
    std::unordered_map<std::string, std::optional<std::vector<bool>>> bits;
    std::optional<std::map<std::string, std::map<std::string, int>>> deep;
    std::optional<std::string> note = "default";
    std::optional<std::array<std::vector<test::severity>, 1>> levels;
    std::optional<chrono::sys_seconds> when;
    std::optional<std::uint8_t> small = 1;
    bool operator==(const containers&) const = default;
};
BOOST_DESCRIBE_STRUCT(containers, (), (maybe, list, pair, by_name, bits, deep, note, levels, when, small))

struct everything : singles, containers {
    containers inner;
    bool operator==(const everything&) const = default;
};
BOOST_DESCRIBE_STRUCT(everything, (singles, containers), (inner))

class value_maker {
public:
    explicit value_maker(unsigned seed) : random_{seed} {}

    template <class T>
    T make() {
        if constexpr (std::same_as<T, test::version>) {
            return test::version{make<int>()};
        } else {
            T value{};
            fill(value);
            return value;
        }
    }

private:
    void fill(bool& value) { value = random_.one_in(2); }
    void fill(unnamed& value) { value = unnamed{make<std::uint16_t>()}; }
    void fill(test::severity& value) { value = random_.one_in(2) ? test::severity::debug : test::severity::error; }
    void fill(chrono::year_month_day& value) { value = make<chrono::sys_days>(); }
    void fill(std::filesystem::path& value) { value = random_.one_in(2) ? u8"" : u8"dossier/caf\u00e9, 1.txt"; }
    void fill(std::string& value) {
        value.clear();
        while (!random_.one_in(3))
            value += random_.pick({"a", " ", "\"", ",", "\n", "\\", "\xC3\xA9", "null", "12", "{", "."});
    }
    template <std::integral T>
    void fill(T& value) {
        value = static_cast<T>(random_.one_in(4) ? std::numeric_limits<T>::min() : random_.bits() >> random_.below(64));
    }
    template <std::floating_point T>
    void fill(T& value) {
        value = std::bit_cast<T>(
            static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(random_.bits()));
        if (std::isnan(value)) value = -std::numeric_limits<T>::infinity();
    }
    template <class Count, class Period>
    void fill(chrono::duration<Count, Period>& value) {
        value = chrono::duration<Count, Period>{make<Count>()};
    }
    template <class Duration>
    void fill(chrono::sys_time<Duration>& value) {
        value = chrono::floor<Duration>(
            mr::timestamp_ns{chrono::nanoseconds{static_cast<std::int64_t>(random_.bits()) / 2}});
    }
    template <class T>
    void fill(std::optional<T>& value) {
        value = random_.one_in(2) ? std::optional{make<T>()} : std::nullopt;
    }
    template <class T>
    void fill(std::vector<T>& value) {
        while (random_.one_in(2)) value.push_back(make<T>());
    }
    template <class T, std::size_t Length>
    void fill(std::array<T, Length>& value) {
        for (T& item : value) fill(item);
    }
    template <class Map, class T = typename Map::mapped_type>
    void fill(Map& value) {
        while (random_.one_in(2)) {
            const auto key = make<std::string>();
            value[key] = make<T>();
        }
    }
    template <class T>
        requires boost::describe::has_describe_members<T>::value
    void fill(T& value) {
        namespace describe = boost::describe;
        boost::mp11::mp_for_each<describe::describe_members<T, describe::mod_public | describe::mod_inherited>>(
            [&](auto member) { this->fill(value.*member.pointer); });
    }

    test::random random_;
};

} // namespace

TEST_CASE("every member type, nested and optional, reads back as it was written") {
    const unsigned seed = GENERATE(range(0U, 12U));
    const mr::format format = GENERATE(mr::format::csv, mr::format::jsonl);
    CAPTURE(seed, format);
    value_maker maker{seed};
    std::vector<everything> rows(seed == 0 ? 70 : seed);
    for (everything& row : rows) row = maker.make<everything>();

    mr::write_options writing;
    mr::table_options reading;
    writing.format = reading.format = format;
    reading.unknown_columns = mr::unknown_columns::fail;
    reading.chunk_bytes = seed % 2 == 0 ? 0 : 4096;
    CHECK((test::structs_from<everything>(test::text_of_rows(rows, writing), reading) == rows));
}
