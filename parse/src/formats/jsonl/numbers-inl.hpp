// These functions read JSON numbers and bools, whose end is not known beforehand. Each function returns where its value
// ends, or null, and leaves it to the caller to refuse what follows. The reference is convert_json_number(). Included
// by walker.cpp for each target.

/// The walker looks at this many bytes at a time.
constexpr std::size_t span_bytes = 32;
using span_tag = hn::CappedTag<std::uint8_t, span_bytes>;
using span_part = hn::Vec<span_tag>;
constexpr std::size_t span_part_bytes = hn::MaxLanes(span_tag{});

/// Returns a bit for each byte of the span that is not a digit.
HWY_INLINE std::uint32_t non_digits_from(const char* at) {
    const hn::RebindToSigned<span_tag> tag;
    std::uint64_t others = 0;
    for (std::size_t part = 0; part < span_bytes; part += span_part_bytes) {
        // The sum moves the digits to the ten least signed values.
        const auto moved = hn::BitCast(tag, hn::Add(load(span_tag{}, at + part), hn::Set(span_tag{}, 0x80 - '0')));
        others |= bits(tag, hn::Gt(moved, hn::Set(tag, -128 + 9))) << part;
    }
    return static_cast<std::uint32_t>(others);
}

/// A whole part has at least one digit, and no digit after a leading zero. Zeros come at random, so the test does not
/// branch on them.
HWY_INLINE bool is_whole_part(const char* at, std::ptrdiff_t digits) {
    const std::size_t most_digits = 1 + (span_bytes - 1) * std::size_t{*at != '0'};
    return static_cast<std::size_t>(digits - 1) < most_digits;
}

/// Returns the number formed by the `count` digits before `end`. `count` is at most 16.
HWY_INLINE std::uint64_t fold_before(const char* end, std::ptrdiff_t count) {
    return fold_digits(hn::And(digits_before(end), last_lanes(count)));
}

/// Works like fold_before(), with a point before the last `fraction` digits. A second load closes the point's gap.
HWY_INLINE std::uint64_t fold_around_point(const char* end, std::ptrdiff_t fraction, std::ptrdiff_t count) {
    const narrow kept = last_lanes(fraction);
    const narrow joined = hn::Or(hn::And(kept, digits_before(end)), hn::AndNot(kept, digits_before(end - 1)));
    return fold_digits(hn::And(joined, last_lanes(count)));
}

constexpr std::uint64_t sixteen_digits = 10'000'000'000'000'000;

HWY_INLINE const char* read_integer(const char* at, std::int64_t& value) {
    const std::uint64_t negative = *at == '-' ? 1 : 0;
    const std::ptrdiff_t length = std::countr_zero(non_digits_from(at) ^ static_cast<std::uint32_t>(negative));
    const std::ptrdiff_t digits = length - static_cast<std::ptrdiff_t>(negative);
    if (!is_whole_part(at + negative, digits)) return nullptr;
    const char* const end = at + length;
    std::uint64_t magnitude = fold_before(end, digits);
    if (HWY_UNLIKELY(digits > 16)) {
        if (digits > 19) return nullptr;
        magnitude += fold_before(end - 16, digits - 16) * sixteen_digits;
        if (magnitude >> 63U != 0) return nullptr;
    }
    value = static_cast<std::int64_t>((magnitude ^ (0 - negative)) + negative);
    return end;
}

HWY_INLINE const char* skip_digits(const char* at) {
    if (!is_digit(*at)) return nullptr;
    while (is_digit(*at)) ++at;
    return at;
}

/// Checks a number of any length, and stores its kind in `kind`.
inline const char* skip_number(const char* at, json_kind& kind) {
    at += *at == '-' ? 1 : 0;
    const char* const whole_end = *at == '0' ? at + 1 : skip_digits(at);
    at = whole_end;
    if (at != nullptr && *at == '.') at = skip_digits(at + 1);
    if (at != nullptr && to_lower(*at) == 'e') at = skip_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
    kind = at == whole_end ? json_kind::integer : json_kind::real;
    return at;
}

HWY_NOINLINE const char* read_rare_real(const char* at, double& value) {
    json_kind kind{};
    const char* const end = skip_number(at, kind);
    value_slot slot{};
    if (end == nullptr || !convert_json_number({at, end}, kind, type_id::float64, slot)) return nullptr;
    std::memcpy(&value, slot.bytes, sizeof value);
    return end;
}

/// Reads true or false, without a branch on which word is there.
HWY_INLINE const char* read_bool(const char* at, bool& value) {
    constexpr std::array<std::uint64_t, 2> words{0x65'736C'6166, 0x6575'7274}; // "false" and "true", as loaded.
    constexpr std::array<std::uint64_t, 2> masks{0xFF'FFFF'FFFF, 0xFFFF'FFFF};
    value = *at == 't';
    const auto index = static_cast<std::size_t>(value);
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, at, sizeof bytes);
    return (bytes & masks[index]) == words[index] ? at + 5 - index : nullptr;
}

constexpr std::array<double, 16> fraction_scales{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// text     -73.9512,"
// marks    ...1....11    what is neither a digit nor the sign: the first is the point, the second the end
HWY_INLINE const char* read_real(const char* at, double& value) {
    const std::uint64_t negative = *at == '-' ? 1 : 0;
    const std::uint32_t marks = non_digits_from(at) ^ static_cast<std::uint32_t>(negative);
    const std::ptrdiff_t point = std::countr_zero(marks);
    const bool has_point = at[point] == '.';
    const std::ptrdiff_t length = has_point ? std::countr_zero(marks & (marks - 1)) : point;
    const std::ptrdiff_t whole = point - static_cast<std::ptrdiff_t>(negative);
    const std::ptrdiff_t fraction = has_point ? length - point - 1 : 0;
    const std::ptrdiff_t digits = whole + fraction;
    const char* const end = at + length;
    if (HWY_UNLIKELY(!is_whole_part(at + negative, whole) || end[-1] == '.' || (*end | ' ') == 'e'))
        return read_rare_real(at, value);
    double magnitude = 0;
    if (digits <= 15) { // Both operands are exact, so the quotient is correctly rounded.
        const auto significand = static_cast<std::int64_t>(fold_around_point(end, has_point ? fraction : 16, digits));
        magnitude = static_cast<double>(significand) / fraction_scales[static_cast<std::size_t>(fraction)];
    } else {
        if (HWY_UNLIKELY(!has_point || length >= std::ptrdiff_t{span_bytes})) return read_rare_real(at, value);
        const std::uint64_t high = fold_around_point(end - 16, fraction - 16, digits - 16);
        const std::uint64_t significand = high * sixteen_digits + fold_around_point(end, fraction, digits);
        // This is the Eisel-Lemire step, which returns a negative power if it cannot decide.
        const auto rounded = fast_float::compute_float<fast_float::binary_format<double>>(-fraction, significand);
        if (HWY_UNLIKELY(high >= 10 || rounded.power2 < 0)) return read_rare_real(at, value);
        fast_float::to_float(false, rounded, magnitude);
    }
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | negative << 63U);
    return end;
}
