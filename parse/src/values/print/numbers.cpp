#include "values/print/numbers.hpp"

#include "values/print/kernels.hpp"

#include <charconv>
#include <cmath>

namespace millrace::detail {
namespace {

constexpr std::size_t longest_value_bytes = slot_bytes - 2;

char* print_word(std::string_view word, char* out) noexcept { return std::ranges::copy(word, out).out; }

template <std::floating_point T>
char* print_float(T value, char* out) noexcept {
    if (std::isnan(value)) return print_word("NaN", out);
    if (std::signbit(value)) *out++ = '-';
    if (std::isinf(value)) return print_word("inf", out);
    std::array<char, 32> printed{};
    const std::string_view scientific{
        printed.data(),
        std::to_chars(printed.begin(), printed.end(), std::abs(value), std::chars_format::scientific).ptr};
    const std::size_t mark = scientific.find('e');
    std::ptrdiff_t exponent = 0;
    std::from_chars(&printed[mark + (printed[mark + 1] == '+' ? 2 : 1)], printed.data() + printed.size(), exponent);
    if (exponent < -4 || exponent >= 16) return print_word(scientific, out);

    const std::string_view later_digits = mark > 1 ? scientific.substr(2, mark - 2) : "";
    const auto digit = [&](std::ptrdiff_t place) {
        if (place == 0) return scientific.front();
        return place > 0 && place <= std::ssize(later_digits) ? later_digits[place - 1] : '0';
    };
    const std::ptrdiff_t last = std::max(std::ssize(later_digits), exponent + 1);
    for (std::ptrdiff_t place = std::min<std::ptrdiff_t>(exponent, 0); place <= last; ++place) {
        *out++ = digit(place);
        if (place == exponent) *out++ = '.';
    }
    return out;
}

/// Refuses a date whose year is out of range, such as the dates that stand for infinity in some databases.
void require_year(std::int64_t days) {
    constexpr std::int64_t most_days = 11'000'000;
    if (days < -most_days || days > most_days)
        throw usage_error{"a date that is more than 30,000 years away cannot be written; make it null"};
}

char* print_timestamp(data_type type, std::int64_t ticks, char* out) {
    if (!type.nanoseconds) require_year(ticks / std::chrono::microseconds{std::chrono::days{1}}.count());
    out = print_word(type.nanoseconds ? millrace::to_string(timestamp_ns{timestamp_ns::duration{ticks}})
                                      : millrace::to_string(timestamp{timestamp::duration{ticks}}),
                     out);
    return type.utc ? print_word("Z", out) : out;
}

} // namespace

char* print_value(data_type type, const void* values, std::size_t index, char* out) {
    const auto as = [&]<class T>(T /*kind*/) { return static_cast<const T*>(values)[index]; };
    const auto print_integer = [out](auto value) { return std::to_chars(out, out + longest_value_bytes, value).ptr; };
    switch (type.id) {
    case type_id::int32: return print_integer(as(std::int32_t{}));
    case type_id::int64: return print_integer(as(std::int64_t{}));
    case type_id::uint64: return print_integer(as(std::uint64_t{}));
    case type_id::float32: return print_float(as(float{}), out);
    case type_id::float64: return print_float(as(double{}), out);
    case type_id::decimal:
        return print_word(millrace::to_string(as(decimal{}), std::min<unsigned>(type.scale, 38)), out);
    case type_id::date:
        require_year(as(std::int32_t{}));
        return print_word(millrace::to_string(date{date::duration{as(std::int32_t{})}}), out);
    case type_id::time: return print_word(millrace::to_string(time_of_day{as(std::int64_t{})}), out);
    default: return print_timestamp(type, as(std::int64_t{}), out);
    }
}

bool print_in_slot(data_type type, const void* values, std::size_t index, const print_target& to) {
    char* const begin = to.out + index * slot_bytes + 1;
    const char* const end = print_value(type, values, index, begin);
    to.cells[index] = to.cell(begin, end);
    return end[-1] != 'N' && end[-1] != 'f';
}

bool print_values_plainly(data_type type, const void* values, print_target to) {
    bool finite = true;
    for (std::size_t index = 0; index < to.cells.size(); ++index)
        finite = print_in_slot(type, values, index, to) && finite;
    return finite;
}

bool print_values(data_type type, const void* values, std::span<printed_cell> cells, printed_text& text) {
    char* const out = text.room(cells.size() * slot_bytes);
    text.end_at(out + cells.size() * slot_bytes);
    return active_printers().values(type, values, {cells, text.data(), out});
}

} // namespace millrace::detail
