#include "source/follow/rotated_names.hpp"

#include <millrace/io/detail/compressor.hpp>

#include <algorithm>
#include <charconv>
#include <utility>

namespace millrace::detail {
namespace {

constexpr std::size_t least_date_digits = 6;

bool is_stamp_digit(char each) noexcept { return each >= '0' && each <= '9'; }

/// Whether `text` is a separator and then a number or a time, such as ".1" or "-2024-03-01T10-00-00.000".
bool is_rotation_stamp(std::string_view text) noexcept {
    return text.size() >= 2 && text.find_first_of(".-_") == 0 && is_stamp_digit(text[1]) &&
           text.find_first_not_of("0123456789.-_:TZ") == std::string_view::npos;
}

/// "app-2.log" is more likely the log of a second worker than a rotated log.
bool is_stamp_inside_name(std::string_view text) noexcept {
    return is_rotation_stamp(text) &&
           (text.front() == '.' ||
            std::cmp_greater_equal(std::ranges::count_if(text, is_stamp_digit), least_date_digits));
}

} // namespace

std::vector<std::string> names_before_rotation(std::string_view name, bool inside) {
    const std::string_view plain = without_compression_suffix(name);
    const std::size_t extension = std::min(plain.rfind('.'), plain.size());
    std::vector<std::string> names;
    for (std::size_t at = 1; at < plain.size(); ++at) {
        if (is_rotation_stamp(plain.substr(at)) || plain.substr(at) == ".old") {
            names.emplace_back(plain.substr(0, at));
        } else if (inside && at < extension && is_stamp_inside_name(plain.substr(at, extension - at))) {
            names.emplace_back(plain.substr(0, at)).append(plain.substr(extension));
        }
    }
    if (plain != name) names.emplace_back(plain);
    return names;
}

unsigned rotation_number(std::string_view name) noexcept {
    name = without_compression_suffix(name);
    const std::string_view digits = name.substr(name.rfind('.') + 1);
    unsigned number = 0;
    if (digits.size() < least_date_digits && std::ranges::all_of(digits, is_stamp_digit))
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

} // namespace millrace::detail
