#include "table/arrow_values.hpp"

#include "table/validity.hpp"
#include "text/messages.hpp"

#include <cmath>
#include <utility>

namespace millrace::detail {
namespace {

float from_half_float(std::uint16_t bits) noexcept {
    const int exponent = bits >> 10U & 31;
    const int fraction = bits & 1023;
    float magnitude =
        std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024), std::max(exponent, 1) - 25);
    if (exponent == 31) magnitude = fraction == 0 ? HUGE_VALF : std::nanf("");
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

decimal decimal_from_arrow(const arrow_layout& layout, const char* values, std::int64_t row) {
    const std::size_t word_bytes = std::min<std::size_t>(layout.width, 8);
    const auto words = static_cast<std::int64_t>(layout.width / word_bytes);
    const auto word = [&](std::int64_t index) { return signed_at(values, word_bytes, row * words + index); };
    const decimal value{static_cast<std::uint64_t>(word(0)), words > 1 ? word(1) : word(0) >> 63U};
    const bool is_narrow = words <= 2 || (word(2) == value.high >> 63U && word(3) == word(2));
    if (!is_narrow || !has_at_most_digits(value, layout.type.precision))
        layout.refuse(concat("a value has more than ", layout.type.precision, " digits"));
    return value;
}

std::int64_t ticks_from_arrow(const arrow_layout& layout, std::int64_t theirs) {
    std::int64_t ours = theirs;
    if (layout.divisor != 1) {
        if (theirs % layout.divisor != 0)
            layout.refuse(concat("a value is finer than a ", layout.type.id == type_id::date ? "day" : "microsecond",
                                 "; round it first"));
        ours /= layout.divisor;
    }
    if (__builtin_mul_overflow(ours, layout.multiple, &ours) ||
        (layout.type.id == type_id::time && !is_within_day(time_of_day{ours})) ||
        (layout.type.id == type_id::date && !std::in_range<std::int32_t>(ours)))
        layout.refuse(concat("the value ", theirs, " is out of range"));
    return ours;
}

std::string iso_duration(std::int64_t ticks, std::uint64_t ticks_a_second) {
    const std::uint64_t magnitude = ticks < 0 ? 0 - static_cast<std::uint64_t>(ticks) : ticks;
    std::string fraction = std::to_string(ticks_a_second + magnitude % ticks_a_second);
    fraction.front() = '.';
    fraction.erase(fraction.find_last_not_of(".0") + 1);
    return concat(ticks < 0 ? "-PT" : "PT", magnitude / ticks_a_second, fraction, 'S');
}

void add_uuid(const char* bytes, column_builder& into) {
    constexpr std::string_view hex = "0123456789abcdef";
    char* out = into.text_room(36);
    for (int at = 0; at < 16; ++at) {
        if (at == 4 || at == 6 || at == 8 || at == 10) *out++ = '-';
        const auto byte = static_cast<unsigned char>(bytes[at]);
        *out++ = hex[byte >> 4U];
        *out++ = hex[byte & 15U];
    }
    into.end_text(out);
}

} // namespace

void convert_arrow_values(const arrow_layout& layout, const char* values, std::int64_t begin, std::int64_t end,
                          column_builder& into) {
    using kind = arrow_layout::kind;
    if (layout.held == kind::same) {
        column_layout wrapped;
        wrapped.values = const_cast<char*>(values);
        into.add_rows(column{wrapped}, static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin));
        return;
    }
    const bool is_narrow = layout.type.id == type_id::int32 || layout.type.id == type_id::date;
    const auto add = [&](std::int64_t value) {
        is_narrow ? into.add(static_cast<std::int32_t>(value)) : into.add(value);
    };
    for (std::int64_t row = begin; row < end; ++row) {
        switch (layout.held) {
        case kind::bools: into.add_bool(arrow_bit_at(values, row)); break;
        case kind::byte_bools: into.add_bool(values[row] != 0); break;
        case kind::uuids: add_uuid(values + 16 * row, into); break;
        case kind::signed_integers: add(signed_at(values, layout.width, row)); break;
        case kind::unsigned_integers: add(unsigned_at(values, layout.width, row)); break;
        case kind::half_floats: into.add(from_half_float(unaligned_at<std::uint16_t>(values, row))); break;
        case kind::decimals: into.add(decimal_from_arrow(layout, values, row)); break;
        case kind::ticks: add(ticks_from_arrow(layout, signed_at(values, layout.width, row))); break;
        default: into.add_text(iso_duration(signed_at(values, layout.width, row), layout.divisor));
        }
    }
}

} // namespace millrace::detail
