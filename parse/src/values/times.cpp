#include "values/times.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "values/calendar.hpp"

namespace millrace::detail {
namespace {

constexpr std::int64_t seconds_a_day = 86'400;

/// Each step takes its part off the front of the text, and returns whether the part was there.
class time_reader {
public:
    explicit time_reader(std::string_view text) noexcept : rest_{text} {}

    bool iso() noexcept {
        if (!number(year_, 4, 4)) return false;
        const char mark = rest_.starts_with('/') ? '/' : '-';
        if (!take(rest_, mark) || !number(month_, 1, 2) || !take(rest_, mark) || !number(day_, 1, 2)) return false;
        if (rest_.empty()) return true;
        has_t_ = take(rest_, 'T') || take(rest_, 't');
        has_clock_ = has_t_ || take(rest_, ' ');
        return has_clock_ && clock() && iso_ending();
    }

    bool time_of_day() noexcept {
        if (!clock()) return false;
        if (rest_.empty()) return true;
        blank();
        twelve_hours_ = true;
        return hour_ >= 1 && hour_ <= 12 && directive('p');
    }

    bool formatted(std::string_view format, clock_parts needed) noexcept {
        for (bool follows_digits = false; !format.empty();) {
            if (needed == clock_parts::any && skip_absent_part(format)) continue;
            const bool is_directive = format[0] == '%' && format.size() > 1;
            const bool is_digits = starts_with_digits(format);
            // Where no mark separates two numbers, only their width tells them apart.
            fewest_digits_ = is_digits && (follows_digits || starts_with_digits(format.substr(2))) ? 2 : 1;
            follows_digits = is_digits;
            has_t_ = has_t_ || format[0] == 'T';
            if (!(is_directive ? directive(format[1]) : format[0] == ' ' ? blank() : take(rest_, format[0])))
                return false;
            format.remove_prefix(is_directive ? 2 : 1);
        }
        return true;
    }

    [[nodiscard]] std::string_view rest() const noexcept { return rest_; }

    [[nodiscard]] std::optional<parsed_time> result() const noexcept {
        const unsigned hour = twelve_hours_ ? hour_ % 12 + (afternoon_ ? 12 : 0) : hour_;
        if (!rest_.empty() || !is_valid_day(year_, month_, day_) || hour > 23 || minute_ > 59 || second_ > 59)
            return std::nullopt;
        const std::int32_t days = days_since_epoch(year_, month_, day_);
        if (weekday_ && *weekday_ != weekday_of(days)) return std::nullopt;
        const std::int64_t seconds = (std::int64_t{hour} * 60 + minute_ - offset_minutes_) * 60 + second_;
        return parsed_time{days * seconds_a_day + seconds, nanosecond_, has_clock_, has_offset_, may_be_range_};
    }

private:
    bool number(unsigned& value, std::size_t fewest, std::size_t most) noexcept {
        const std::string_view digits = take_digits(rest_, most);
        value = 0;
        for (const char digit : digits) value = value * 10 + static_cast<unsigned>(digit - '0');
        return digits.size() >= fewest;
    }

    bool blank() noexcept {
        return take(rest_, ' ') || take_prefix(rest_, no_break_space) || take_prefix(rest_, narrow_no_break_space);
    }

    bool clock() noexcept {
        if (!number(hour_, 1, 2) || !take(rest_, ':') || !number(minute_, 2, 2)) return false;
        has_seconds_ = take(rest_, ':');
        if (!has_seconds_) return true;
        return number(second_, 2, 2) && optional_fraction();
    }

    bool optional_fraction() noexcept { return !(take(rest_, '.') || take(rest_, ',')) || fraction(); }

    bool iso_ending() noexcept {
        if (rest_.empty()) return true;
        take(rest_, ' ');
        return offset();
    }

    /// Drops the whole clock, the seconds or the fraction from the front of `format`, if the text lacks that part.
    bool skip_absent_part(std::string_view& format) const noexcept {
        if (rest_.empty() && !has_clock_ && is_only_clock(format)) {
            format = {};
            return true;
        }
        if (!has_clock_ || rest_.starts_with(format[0])) return false;
        return take_prefix(format, ":%S") || take_prefix(format, ".%f") || take_prefix(format, ",%f");
    }

    static bool starts_with_digits(std::string_view format) noexcept {
        return format.size() > 1 && format[0] == '%' &&
               std::string_view{"YymdHIMS"}.find(format[1]) != std::string_view::npos;
    }

    static bool is_clock_letter(char letter) noexcept {
        return std::string_view{"HIMSfpz"}.find(letter) != std::string_view::npos;
    }

    static bool is_only_clock(std::string_view format) noexcept {
        std::size_t at = format.find('%');
        if (at == std::string_view::npos) return false;
        while (at < format.size() - 1 && is_clock_letter(format[at + 1])) at = format.find('%', at + 2);
        return at == std::string_view::npos;
    }

    bool word(std::string_view wanted) noexcept {
        if (!equal_but_for_case(rest_.substr(0, wanted.size()), wanted)) return false;
        rest_.remove_prefix(wanted.size());
        return true;
    }

    bool fraction() noexcept {
        const std::string_view digits = take_digits(rest_);
        static constexpr std::array worth{100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1};
        nanosecond_ = 0;
        for (std::size_t at = 0; at < std::min(digits.size(), worth.size()); ++at)
            nanosecond_ += worth[at] * (digits[at] - '0');
        return !digits.empty() && digits.find_first_not_of('0', 9) == std::string_view::npos;
    }

    bool offset() noexcept {
        has_offset_ = true;
        if (take(rest_, 'Z') || take(rest_, 'z') || word("UTC")) return true;
        may_be_range_ = !has_seconds_ && !has_t_;
        const bool west = take(rest_, '-');
        unsigned hours = 0;
        unsigned minutes = 0;
        if ((!west && !take(rest_, '+')) || !number(hours, 2, 2)) return false;
        if ((take(rest_, ':') || (!rest_.empty() && is_digit(rest_[0]))) && !number(minutes, 2, 2)) return false;
        offset_minutes_ = static_cast<int>(hours * 60 + minutes) * (west ? -1 : 1);
        return hours < 24 && minutes < 60;
    }

    /// Takes an English name, or its first three letters. Returns the name's number from 1, or 0 if no name matches.
    template <std::size_t Count>
    unsigned name_among(const std::array<std::string_view, Count>& names) noexcept {
        for (unsigned index = 0; index < Count; ++index) {
            if (word(names[index]) || word(names[index].substr(0, 3))) return index + 1;
        }
        return 0;
    }

    bool month_name() noexcept {
        month_ = word("september") || word("sept") ? 9 : name_among(month_names);
        return month_ != 0;
    }

    bool short_year() noexcept {
        const bool found = number(year_, 2, 2);
        year_ += year_ < 69 ? 2000 : 1900; // POSIX defines this pivot.
        return found;
    }

    bool directive(char letter) noexcept {
        has_clock_ = has_clock_ || is_clock_letter(letter);
        switch (letter) {
        case 'Y': return number(year_, 4, 4);
        case 'y': return short_year();
        case 'm': return number(month_, fewest_digits_, 2);
        case 'b':
        case 'B': return month_name();
        case 'a':
        case 'A': weekday_ = name_among(weekday_names); return weekday_ != 0U;
        case 'd': return number(day_, fewest_digits_, 2);
        case 'H': return number(hour_, fewest_digits_, 2);
        case 'I': twelve_hours_ = true; return number(hour_, fewest_digits_, 2) && hour_ >= 1 && hour_ <= 12;
        case 'p': afternoon_ = word("pm"); return afternoon_ || word("am");
        case 'M': return number(minute_, 2, 2);
        case 'S': has_seconds_ = true; return number(second_, 2, 2);
        case 'f': return fraction();
        case 'z': has_offset_ = true; return word("GMT") || offset();
        default: return take(rest_, letter);
        }
    }

    std::string_view rest_;
    unsigned year_ = 1970, month_ = 1, day_ = 1, hour_ = 0, minute_ = 0, second_ = 0;
    std::size_t fewest_digits_ = 1;
    std::optional<unsigned> weekday_;
    int nanosecond_ = 0, offset_minutes_ = 0;
    bool has_clock_ = false, has_offset_ = false, twelve_hours_ = false, afternoon_ = false;
    bool has_t_ = false, has_seconds_ = false, may_be_range_ = false;
};

} // namespace

std::optional<parsed_time> parse_iso_time(std::string_view text) noexcept {
    time_reader reader{text};
    return reader.iso() ? reader.result() : std::nullopt;
}

std::optional<parsed_time> parse_clock(std::string_view text) noexcept {
    time_reader reader{text};
    return reader.time_of_day() ? reader.result() : std::nullopt;
}

std::optional<parsed_time> parse_time(std::string_view text, std::string_view format, clock_parts needed) noexcept {
    time_reader reader{text};
    return reader.formatted(format, needed) ? reader.result() : std::nullopt;
}

std::optional<std::string_view> text_after(std::string_view text, std::string_view format) noexcept {
    time_reader reader{text};
    return reader.formatted(format, clock_parts::all) ? std::optional{reader.rest()} : std::nullopt;
}

std::optional<std::int32_t> parsed_time::in_days() const noexcept {
    if (seconds % seconds_a_day != 0 || nanosecond != 0) return std::nullopt;
    return static_cast<std::int32_t>(seconds / seconds_a_day);
}

std::optional<std::int64_t> parsed_time::in_microseconds() const noexcept {
    if (nanosecond % 1000 != 0) return std::nullopt;
    return seconds * 1'000'000 + nanosecond / 1000;
}

std::optional<std::int64_t> parsed_time::in_nanoseconds() const noexcept {
    __extension__ using wide = __int128;
    const wide count = wide{seconds} * 1'000'000'000 + nanosecond;
    const auto narrowed = static_cast<std::int64_t>(count);
    return narrowed == count ? std::optional{narrowed} : std::nullopt;
}

} // namespace millrace::detail
