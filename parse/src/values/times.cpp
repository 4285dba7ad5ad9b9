#include "values/times.hpp"

#include "text/ascii.hpp"
#include "text/messages.hpp"
#include "values/calendar.hpp"

namespace millrace::detail {
namespace {

/// Each step takes its part off the front of the text, and says whether it was there.
class time_reader {
public:
    explicit time_reader(std::string_view text) noexcept : rest_{text} {}

    bool iso() noexcept {
        if (!number(year_, 4, 4)) return false;
        const char mark = rest_.starts_with('/') ? '/' : '-';
        if (!take(rest_, mark) || !number(month_, 1, 2) || !take(rest_, mark) || !number(day_, 1, 2)) return false;
        if (rest_.empty()) return true;
        has_clock_ = take(rest_, 'T') || take(rest_, 't') || take(rest_, ' ');
        if (!has_clock_ || !number(hour_, 1, 2) || !take(rest_, ':') || !number(minute_, 2, 2)) return false;
        if (take(rest_, ':') && (!number(second_, 2, 2) || ((take(rest_, '.') || take(rest_, ',')) && !fraction())))
            return false;
        if (rest_.empty()) return true;
        take(rest_, ' ');
        return offset();
    }

    bool formatted(std::string_view format) noexcept {
        for (std::size_t at = 0; at < format.size(); ++at) {
            if (!(format[at] == '%' && at + 1 < format.size() ? directive(format[++at]) : take(rest_, format[at])))
                return false;
        }
        return true;
    }

    [[nodiscard]] std::optional<parsed_time> result() const noexcept {
        const unsigned hour = twelve_hours_ ? hour_ % 12 + (afternoon_ ? 12 : 0) : hour_;
        if (!rest_.empty() || !is_valid_day(year_, month_, day_) || hour > 23 || minute_ > 59 || second_ > 59)
            return std::nullopt;
        const std::int64_t seconds = (std::int64_t{hour} * 60 + minute_ - offset_minutes_) * 60 + second_;
        return parsed_time{days_since_epoch(year_, month_, day_) * microseconds_a_day + seconds * 1'000'000 +
                               microsecond_,
                           has_clock_};
    }

private:
    bool number(unsigned& value, std::size_t fewest, std::size_t most) noexcept {
        const std::string_view digits = take_digits(rest_, most);
        value = 0;
        for (const char digit : digits) value = value * 10 + static_cast<unsigned>(digit - '0');
        return digits.size() >= fewest;
    }

    bool word(std::string_view wanted) noexcept {
        if (!equal_but_for_case(rest_.substr(0, wanted.size()), wanted)) return false;
        rest_.remove_prefix(wanted.size());
        return true;
    }

    bool fraction() noexcept {
        const std::string_view digits = take_digits(rest_);
        microsecond_ = 0;
        for (std::size_t at = 0; at < 6; ++at)
            microsecond_ = microsecond_ * 10 + (at < digits.size() ? digits[at] - '0' : 0);
        return !digits.empty() && digits.find_first_not_of('0', 6) == std::string_view::npos;
    }

    bool offset() noexcept {
        if (word("Z") || word("UTC")) return true;
        const bool west = take(rest_, '-');
        unsigned hours = 0;
        unsigned minutes = 0;
        if ((!west && !take(rest_, '+')) || !number(hours, 2, 2)) return false;
        if ((take(rest_, ':') || (!rest_.empty() && is_digit(rest_[0]))) && !number(minutes, 2, 2)) return false;
        offset_minutes_ = static_cast<int>(hours * 60 + minutes) * (west ? -1 : 1);
        return hours < 24 && minutes < 60;
    }

    bool month_name() noexcept {
        constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                         "may",       "june",     "july",     "august",
                                                         "september", "october",  "november", "december"};
        for (month_ = 1; month_ <= 12; ++month_) {
            if (word(names[month_ - 1]) || word(names[month_ - 1].substr(0, 3))) return true;
        }
        return false;
    }

    bool short_year() noexcept {
        const bool found = number(year_, 2, 2);
        year_ += year_ < 69 ? 2000 : 1900; // As POSIX has it.
        return found;
    }

    bool directive(char letter) noexcept {
        has_clock_ = has_clock_ || std::string_view{"HIMSfz"}.find(letter) != std::string_view::npos;
        switch (letter) {
        case 'Y': return number(year_, 4, 4);
        case 'y': return short_year();
        case 'm': return number(month_, 1, 2);
        case 'b':
        case 'B': return month_name();
        case 'd': return number(day_, 1, 2);
        case 'H': return number(hour_, 1, 2);
        case 'I': twelve_hours_ = true; return number(hour_, 1, 2) && hour_ >= 1 && hour_ <= 12;
        case 'p': afternoon_ = word("pm"); return afternoon_ || word("am");
        case 'M': return number(minute_, 2, 2);
        case 'S': return number(second_, 2, 2);
        case 'f': return fraction();
        case 'z': return offset();
        default: return take(rest_, letter);
        }
    }

    std::string_view rest_;
    unsigned year_ = 1970, month_ = 1, day_ = 1, hour_ = 0, minute_ = 0, second_ = 0;
    int microsecond_ = 0, offset_minutes_ = 0;
    bool has_clock_ = false, twelve_hours_ = false, afternoon_ = false;
};

} // namespace

std::optional<parsed_time> parse_iso_time(std::string_view text) noexcept {
    time_reader reader{text};
    return reader.iso() ? reader.result() : std::nullopt;
}

std::optional<parsed_time> parse_time(std::string_view text, std::string_view format) noexcept {
    time_reader reader{text};
    return reader.formatted(format) ? reader.result() : std::nullopt;
}

void check_time_format(std::string_view format) {
    std::string letters;
    for (std::size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 2))
        letters += at + 1 < format.size() ? format[at + 1] : ' ';
    const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
    if (letters.find_first_not_of("YymdHIMSfpzbB%") == std::string::npos && has("Yy") && has("I") == has("p")) return;
    throw usage_error{
        concat("the date format ", in_quotes(format),
               " must have a year (%Y or %y), and may have only %m %b %B %d %H %M %S %f %z %%, and %I with %p")};
}

} // namespace millrace::detail
