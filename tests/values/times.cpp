#include "columns.hpp"

using namespace std::chrono;
using test::check_column;

namespace {

std::string with_zeros(std::size_t value, std::size_t width) {
    return std::to_string(10'000 + value).substr(5 - width);
}

/// The parts of a time, each now and then out of range.
struct any_time {
    explicit any_time(test::random& random)
        : years{random.one_in(2) ? 1600 + random.below(700) : random.below(100) * (random.one_in(2) ? 100 : 101)},
          months{random.below(14)}, day_of_month{random.below(33)}, hour{random.below(25)}, minute{random.below(61)},
          second{random.below(61)} {}

    [[nodiscard]] std::optional<mr::date> as_date() const {
        const year_month_day calendar =
            year{static_cast<int>(years)} / static_cast<int>(months) / static_cast<int>(day_of_month);
        return calendar.ok() ? std::optional{time_point_cast<mr::date::duration>(sys_days{calendar})} : std::nullopt;
    }
    [[nodiscard]] std::optional<mr::time_of_day> as_clock() const {
        if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
        return hours{hour} + minutes{minute} + seconds{second};
    }
    [[nodiscard]] std::optional<mr::timestamp> as_timestamp() const {
        const auto midnight = as_date();
        const auto clock = as_clock();
        return midnight && clock ? std::optional{sys_days{*midnight} + *clock} : std::nullopt;
    }

    /// Follows a format, with or without the zeros that may be left out.
    [[nodiscard]] std::string spell(std::string_view format, test::random& random) const {
        constexpr std::array names{"Foo", "Jan", "feb",  "MAR", "Apr", "May",      "June",
                                   "Jul", "Aug", "Sept", "Oct", "Nov", "December", "Ja"};
        const auto loosely = [&](std::size_t value) {
            return random.one_in(2) ? with_zeros(value, 2) : std::to_string(value);
        };
        const std::map<char, std::string> parts{
            {'Y', with_zeros(years, 4)},    {'m', loosely(months)},
            {'b', names.at(months)},        {'d', loosely(day_of_month)},
            {'H', loosely(hour)},           {'I', loosely(hour == 24 ? 13 : (hour + 11) % 12 + 1)},
            {'p', hour < 12 ? "am" : "PM"}, {'M', with_zeros(minute, 2)},
            {'S', with_zeros(second, 2)}};
        std::string text;
        for (std::size_t at = 0; at < format.size(); ++at)
            text += format[at] == '%' ? parts.at(format[++at]) : std::string{format[at]};
        return text;
    }

    std::size_t years, months, day_of_month, hour, minute, second;
};

/// Now and then puts a byte that no time has in the text, or empties it. Says whether it is still whole.
bool escapes_damage(std::string& text, test::random& random) {
    if (!random.one_in(12)) return true;
    if (random.one_in(4)) {
        text.clear();
    } else {
        const std::size_t at = random.below(text.size() + 1);
        const bool is_ascii = static_cast<unsigned char>(text[at]) < 0x80;
        text.replace(is_ascii ? at : 0, is_ascii ? random.below(2) : 0, 1, '!');
    }
    return false;
}

std::optional<mr::timestamp_ns> with_nanoseconds(std::optional<mr::timestamp> time, std::int64_t count) {
    if (!time || abs(time->time_since_epoch()) > floor<microseconds>(nanoseconds::max())) return std::nullopt;
    return *time + nanoseconds{count};
}

} // namespace

TEST_CASE("ISO dates and timestamps agree with std::chrono") {
    test::random random{5};
    std::vector<std::string> dates;
    std::vector<std::string> times;
    std::vector<std::optional<mr::date>> expected_dates;
    std::vector<std::optional<mr::timestamp>> expected_times;
    std::vector<std::optional<mr::timestamp_ns>> expected_fine;
    for (int count = 0; count < 4000; ++count) {
        const any_time at{random};
        const std::string fraction = random.one_in(3) ? random.digits(1 + random.below(9)) : "";
        const std::size_t zone = random.below(6);
        const minutes offset{std::array{0, 0, 0, 330, -480, 60}[zone]};
        dates.push_back(with_zeros(at.years, 4) + '-' + with_zeros(at.months, 2) + '-' +
                        with_zeros(at.day_of_month, 2));
        times.push_back(dates.back() + random.pick({" ", "T"}) + with_zeros(at.hour, 2) + at.spell(":%M:%S", random) +
                        (fraction.empty() ? "" : '.' + fraction) +
                        std::array{"", "", "Z", "+05:30", "-08:00", "+01"}[zone]);
        expected_dates.push_back(escapes_damage(dates.back(), random) ? at.as_date() : std::nullopt);

        std::optional<mr::timestamp> time = escapes_damage(times.back(), random) ? at.as_timestamp() : std::nullopt;
        const std::int64_t fine = std::stoi((fraction + "000000000").substr(0, 9));
        if (time) *time -= offset;
        expected_fine.push_back(with_nanoseconds(time, fine));
        expected_times.push_back(time && fine % 1000 == 0 ? std::optional{*time + microseconds{fine / 1000}}
                                                          : std::nullopt);
    }
    check_column(dates, "date", expected_dates);
    check_column(times, "timestamp", expected_times);
    check_column(times, "timestamp(ns,utc)", expected_fine);
}

TEST_CASE("dates and times in a format agree with std::chrono") {
    const std::string format = GENERATE("%d/%m/%Y", "%Y年%m月%d日", "%b %d, %Y", "%d%b%Y", "%d.%m.%Y %H:%M:%S",
                                        "%m/%d/%Y %I:%M:%S %p", "%H:%M:%S");
    CAPTURE(format);
    test::random random{6};
    std::vector<std::string> cells;
    std::vector<std::optional<mr::date>> dates;
    std::vector<std::optional<mr::timestamp>> times;
    std::vector<std::optional<mr::timestamp_ns>> fine;
    std::vector<std::optional<mr::time_of_day>> clocks;
    for (int count = 0; count < 1000; ++count) {
        const any_time at{random};
        const bool is_whole = escapes_damage(cells.emplace_back(at.spell(format, random)), random);
        dates.push_back(is_whole ? at.as_date() : std::nullopt);
        times.push_back(is_whole ? at.as_timestamp() : std::nullopt);
        fine.push_back(with_nanoseconds(times.back(), 0));
        clocks.push_back(is_whole ? at.as_clock() : std::nullopt);
    }
    if (format == "%H:%M:%S") return check_column(cells, "time", clocks);
    mr::table_options options;
    options.column_formats = {{"v", format}};
    if (!test::mentions(format, "%M")) return check_column(cells, "date", dates, options);
    check_column(cells, "timestamp", times, options);
    check_column(cells, "timestamp(ns)", fine, options);
}

TEST_CASE("the fractions and offsets of logs agree with std::chrono") {
    const std::string start = GENERATE("%d/%b/%Y:%H:%M:%S", "%Y-%m-%d %H:%M:%S");
    const std::string ending = GENERATE(" %z", ",%f", ".%f%z", ".%f %z");
    CAPTURE(start, ending);
    test::random random{7};
    std::vector<std::string> cells;
    std::vector<std::optional<mr::timestamp>> times;
    for (int count = 0; count < 300; ++count) {
        const any_time at{random};
        std::string cell = at.spell(start, random) + ending;
        std::optional<mr::timestamp> time = at.as_timestamp();
        if (const std::size_t place = cell.find("%f"); place != std::string::npos) {
            const std::string digits = random.digits(random.one_in(3) ? 1 + random.below(6) : 3 + 3 * random.below(2));
            cell.replace(place, 2, digits);
            if (time) *time += microseconds{std::stoi((digits + "00000").substr(0, 6))};
        }
        if (const std::size_t place = cell.find("%z"); place != std::string::npos) {
            const std::size_t hour = random.below(25);
            const std::size_t minute = random.below(61);
            const int sign = random.one_in(2) ? -1 : 1;
            cell.replace(place, 2,
                         (sign < 0 ? '-' : '+') + with_zeros(hour, 2) + random.pick({"", ":"}) + with_zeros(minute, 2));
            if (time) *time -= sign * (hours{hour} + minutes{minute});
            if (hour > 23 || minute > 59) time.reset();
        }
        times.push_back(escapes_damage(cell, random) ? time : std::nullopt);
        cells.push_back(cell);
    }
    mr::table_options options;
    options.column_formats = {{"v", start + ending}};
    check_column(cells, "timestamp(utc)", times, options);
}
