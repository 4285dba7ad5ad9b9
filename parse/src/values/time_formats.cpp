#include "values/time_formats.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "text/messages.hpp"
#include "values/times.hpp"

#include <array>

namespace millrace::detail {
namespace {

// Where day and month could change places, both orders are listed, so that neither wins unopposed. Nobody writes the
// day between the year and the month. %b takes whole names too.
constexpr std::array<std::string_view, 42> day_formats{
    "%d/%m/%Y",     "%m/%d/%Y",       "%d.%m.%Y",      "%m.%d.%Y",    "%d-%m-%Y",    "%m-%d-%Y",   "%d. %m. %Y",
    "%d.%m.%Y.",    "%Y-%m-%d",       "%Y/%m/%d",      "%Y.%m.%d",    "%Y.%m.%d.",   "%Y. %m. %d", "%Y. %m. %d.",
    "%Y年%m月%d日", "%Y년 %m월 %d일", "%d %b %Y",      "%d-%b-%Y",    "%d/%b/%Y",    "%d%b%Y",     "%d. %b %Y",
    "%d %b, %Y",    "%d %b. %Y",      "%b %d, %Y",     "%b. %d, %Y",  "%b %d %Y",    "%b-%d-%Y",   "%Y-%b-%d",
    "%Y %b %d",     "%a, %d %b %Y",   "%a, %b %d, %Y", "%a %d %b %Y", "%a %b %d %Y", "%d/%m/%y",   "%m/%d/%y",
    "%y/%m/%d",     "%d.%m.%y",       "%d-%m-%y",      "%m-%d-%y",    "%y-%m-%d",    "%d-%b-%y",   "%d %b %y"};

/// Returns the format of the text after a date: ", 9:05:30 PM" gives ", %I:%M:%S %p". The text is not validated here;
/// parse_time does that.
std::optional<std::string> clock_format_of(std::string_view text) {
    if (text.empty()) return "";
    std::string format;
    for (const std::string_view joint : {" at ", ", ", " - ", "  ", " ", "T", ":"}) {
        if (format.empty() && take_prefix(text, joint)) format = joint;
    }
    const std::size_t hour_letter = format.size() + 1;
    const auto take_part = [&](char mark, std::string_view directive) {
        if (!take(text, mark)) return false;
        take_digits(text);
        format.append(1, mark).append(directive);
        return true;
    };
    if (format.empty() || take_digits(text).empty()) return std::nullopt;
    format += "%H";
    if (!take_part(':', "%M")) return std::nullopt;
    if (take_part(':', "%S") && !take_part('.', "%f")) take_part(',', "%f");

    const auto take_gap = [&] {
        const std::size_t before = text.size();
        text = without_blanks(text);
        if (text.size() != before) format += ' ';
    };
    take_gap();
    if (const auto after = text_after(text, "%p")) {
        text = *after;
        format[hour_letter] = 'I';
        format += "%p";
        take_gap();
    }
    return text.empty() ? format : format + "%z";
}

} // namespace

void check_time_format(std::string_view format) {
    std::string letters;
    for (std::size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 2))
        letters += at + 1 < format.size() ? format[at + 1] : ' ';
    const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
    if (letters.find_first_not_of("YymdHIMSfpzbBaA%") == std::string::npos && has("Yy") && has("I") == has("p")) return;
    throw usage_error{
        concat("the date format ", in_quotes(format),
               " must have a year (%Y or %y), and may have only %m %b %B %d %a %A %H %M %S %f %z %%, and %I with %p")};
}

std::span<const std::string_view> common_day_formats() noexcept { return day_formats; }

bool may_be_day(std::string_view text) noexcept {
    if (text.size() < 6 || text.size() > 64) return false;
    // No format starts with five digits, and a letter in the first six bytes belongs to a name of three or more.
    const std::string_view start = text.substr(0, 6);
    const std::string_view name = text.substr(std::ranges::find_if(start, is_letter) - start.begin(), 3);
    if (std::ranges::all_of(start.substr(0, 5), is_digit)) return false;
    if (std::ranges::any_of(start, is_letter) && !std::ranges::all_of(name, is_letter)) return false;
    const auto digits = static_cast<std::size_t>(std::ranges::count_if(text, is_digit));
    return digits >= 3 && text.size() - digits >= 2;
}

std::optional<std::string> clock_after(std::string_view text, std::string_view day) {
    if (is_digit(text.front()) != (day[1] != 'a' && day[1] != 'b')) return std::nullopt;
    const std::optional<std::string_view> rest = text_after(text, day);
    return rest ? clock_format_of(*rest) : std::nullopt;
}

bool swaps_day_and_month(std::string_view format, std::string_view other) {
    const std::size_t day = format.find("%d");
    const std::size_t month = format.find("%m");
    if (day == std::string_view::npos || month == std::string_view::npos) return false;
    std::string swapped{format.substr(0, std::max(day, month) + 2)};
    std::swap(swapped[day + 1], swapped[month + 1]);
    return other.starts_with(swapped);
}

bool adds_clock_parts(std::string_view longer, std::string_view format) noexcept {
    if (longer.size() <= format.size()) return false;
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(longer, format).in1 - longer.begin());
    if (!longer.ends_with(format.substr(shared))) return false;
    const std::string_view added = longer.substr(shared, longer.size() - format.size());
    if (format.find("%M") == std::string_view::npos) return shared == format.size() && added.find("%M") != added.npos;
    return added == ":%S" || added == ":%S.%f" || added == ":%S,%f" || added == ".%f" || added == ",%f";
}

} // namespace millrace::detail
