// Prints integers and decimals. The reference is print_value(). Included by kernels.cpp for each target.
//
// All 16 digits are stored, leading zeros too, and the cell then starts where the number does. So nothing
// branches on a number's length.

constexpr std::uint64_t eight_digits = 100'000'000;
constexpr std::uint64_t sixteen_digits = eight_digits * eight_digits;
/// Where the digits go in a slot. A sign, "0.000" or four more digits fit before them.
constexpr std::size_t digits_at = 8;

HWY_INLINE void store(narrow bytes, char* out) {
    hn::StoreU(bytes, narrow_tag{}, reinterpret_cast<std::uint8_t*>(out));
}

/// The digit values of two numbers under 10^8. Each step parts every lane in two, by a reciprocal:
///     12345678  ->  1234 5678  ->  12 34 56 78  ->  1 2 3 4 5 6 7 8
HWY_INLINE narrow unfold_digits(std::uint64_t first, std::uint64_t second) {
    const hn::Full128<std::uint64_t> u64;
    const hn::Full128<std::uint32_t> u32;
    const hn::Full128<std::uint16_t> u16;
    const auto eights = hn::InterleaveLower(u64, hn::Set(u64, first), hn::Set(u64, second));
    const auto high4 = hn::ShiftRight<45>(hn::MulEven(hn::BitCast(u32, eights), hn::Set(u32, 3'518'437'209U)));
    const auto low4 = hn::Sub(eights, hn::MulEven(hn::BitCast(u32, high4), hn::Set(u32, 10'000)));
    const auto fours = hn::BitCast(u16, hn::Or(high4, hn::ShiftLeft<32>(low4)));
    const auto high2 = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(u16, 5243)));
    const auto low2 = hn::Sub(fours, hn::Mul(high2, hn::Set(u16, 100)));
    const auto twos = hn::Or(high2, hn::BitCast(u16, hn::ShiftLeft<16>(hn::BitCast(u32, low2))));
    const auto tens = hn::MulHigh(twos, hn::Set(u16, 6554));
    // tens + (twos - 10 * tens) * 256
    return hn::BitCast(narrow_tag{}, hn::Sub(hn::ShiftLeft<8>(twos), hn::Mul(tens, hn::Set(u16, 10 * 256 - 1))));
}

HWY_INLINE narrow unfold_digits(std::uint64_t number) {
    return unfold_digits(number / eight_digits, number % eight_digits);
}

HWY_INLINE narrow as_characters(narrow digits) { return hn::Or(digits, splat(narrow_tag{}, '0')); }

/// One bit for each digit that is not zero.
HWY_INLINE std::uint32_t significant(narrow digits) {
    return static_cast<std::uint32_t>(bits(narrow_tag{}, hn::Eq(digits, hn::Zero(narrow_tag{})))) ^ 0xFFFFU;
}

/// Returns the new start.
HWY_INLINE char* put_sign(char* begin, bool negative) {
    begin[-1] = '-';
    return begin - (negative ? 1 : 0);
}

/// Stores 17 bytes, with a point after `whole` digits. That is from -16 to 16: the caller supplies zeros in front.
///     digits     0 1 2 3 4 5
///     moved        0 1 2 3 4 5
///     out        0 1 2 . 3 4 5
HWY_INLINE void store_with_point(narrow digits, std::ptrdiff_t whole, char* out) {
    const narrow moved = hn::ShiftLeftBytes<1>(narrow_tag{}, digits);
    store(as_characters(digits), out + 1);
    store(as_characters(hn::IfThenElse(hn::MaskFromVec(last_lanes(16 - whole)), moved, digits)), out);
    out[whole] = '.';
}

template <class T>
HWY_INLINE void print_integers(const T* values, const print_target to) {
    char* digits_out = to.out + digits_at;
    for (printed_cell& cell : to.cells) {
        const T value = *values++;
        const bool negative = std::is_signed_v<T> && static_cast<std::int64_t>(value) < 0;
        const std::uint64_t sign = negative ? ~std::uint64_t{0} : 0;
        std::uint64_t magnitude = (static_cast<std::uint64_t>(value) ^ sign) - sign;
        char* begin = digits_out;
        std::uint32_t shown = 0x8000;
        if (HWY_UNLIKELY(magnitude >= sixteen_digits)) {
            for (std::uint64_t top = magnitude / sixteen_digits; top != 0; top /= 10)
                *--begin = static_cast<char>('0' + top % 10);
            magnitude %= sixteen_digits;
            shown = 1;
        }
        const narrow digits = unfold_digits(magnitude);
        store(as_characters(digits), digits_out);
        begin += std::countr_zero(significant(digits) | shown);
        cell = to.cell(put_sign(begin, negative), digits_out + 16);
        digits_out += slot_bytes;
    }
}

HWY_INLINE void print_decimals(data_type type, const decimal* values, const print_target to) {
    const std::ptrdiff_t whole = 16 - std::ptrdiff_t{type.scale};
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const decimal value = values[index];
        const auto sign = static_cast<std::uint64_t>(value.high >> 63U);
        const std::uint64_t magnitude = (value.low ^ sign) - sign;
        const bool is_one_word = value.high == static_cast<std::int64_t>(value.low) >> 63U;
        if (HWY_UNLIKELY(!is_one_word || magnitude >= sixteen_digits || whole < 1)) {
            print_in_slot(type, values, index, to);
            continue;
        }
        char* const out = to.out + index * slot_bytes + digits_at;
        const narrow digits = unfold_digits(magnitude);
        store_with_point(digits, whole, out);
        char* const begin = out + std::countr_zero(significant(digits) | 1U << (whole - 1));
        to.cells[index] = to.cell(put_sign(begin, sign != 0), out + (type.scale == 0 ? 16 : 17));
    }
}
