// Prints integers and decimals. The reference is print_value(). Included by kernels.cpp for each target.
//
// All 16 digits are stored, leading zeros too, and the cell then starts where the number does. So nothing
// branches on a number's length.

constexpr std::uint64_t eight_digits = 100'000'000;
constexpr std::uint64_t sixteen_digits = eight_digits * eight_digits;
/// The digits start at this offset in a slot. A sign, "0.000" or four more digits fit before them.
constexpr std::size_t digits_at = 8;

HWY_INLINE void store(narrow bytes, char* out) {
    hn::StoreU(bytes, narrow_tag{}, reinterpret_cast<std::uint8_t*>(out));
}

/// Turns the number under 10^8 in each 64-bit lane into its digit values. Each step splits every lane in two, by a
/// reciprocal:
///     12345678  ->  1234 5678  ->  12 34 56 78  ->  1 2 3 4 5 6 7 8
HWY_INLINE wide unfold_digits(const std::uint64_t* numbers) {
    const hn::Repartition<std::uint64_t, wide_tag> u64;
    const hn::Repartition<std::uint32_t, wide_tag> u32;
    const hn::Repartition<std::uint16_t, wide_tag> u16;
    const auto eights = hn::Load(u64, numbers);
    const auto high4 = hn::ShiftRight<45>(hn::MulEven(hn::BitCast(u32, eights), hn::Set(u32, 3'518'437'209U)));
    const auto low4 = hn::Sub(eights, hn::MulEven(hn::BitCast(u32, high4), hn::Set(u32, 10'000)));
    const auto fours = hn::BitCast(u16, hn::Or(high4, hn::ShiftLeft<32>(low4)));
    const auto high2 = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(u16, 5243)));
    const auto low2 = hn::Sub(fours, hn::Mul(high2, hn::Set(u16, 100)));
    const auto twos = hn::Or(high2, hn::BitCast(u16, hn::ShiftLeft<16>(hn::BitCast(u32, low2))));
    const auto tens = hn::MulHigh(twos, hn::Set(u16, 6554));
    // tens + (twos - 10 * tens) * 256
    return hn::BitCast(wide_tag{}, hn::Sub(hn::ShiftLeft<8>(twos), hn::Mul(tens, hn::Set(u16, 10 * 256 - 1))));
}

/// One call of a printer takes at most this many cells.
constexpr std::size_t group_cells = 32;

template <class T>
using for_group = std::array<T, group_cells>;

/// Holds sixteen digits for each cell of a group. A printer sets them all, has them unfolded, and only then places
/// them. Done cell by cell, the three steps are one long chain that the processor cannot overlap with the next cell's.
class digit_group {
public:
    HWY_INLINE void set(std::size_t index, std::uint64_t first_eight, std::uint64_t last_eight) {
        halves_[2 * index] = first_eight;
        halves_[2 * index + 1] = last_eight;
    }
    HWY_INLINE void set(std::size_t index, std::uint64_t sixteen) {
        set(index, sixteen / eight_digits, sixteen % eight_digits);
    }

    HWY_INLINE void unfold(std::size_t count) {
        for (std::size_t index = count; index % step_cells != 0; ++index) set(index, 0, 0);
        for (std::size_t index = 0; index < count; index += step_cells) {
            const wide digits = unfold_digits(&halves_[2 * index]);
            hn::Store(digits, wide_tag{}, &digits_[16 * index]);
            significant_[index / step_cells] = bits(wide_tag{}, hn::Ne(digits, hn::Zero(wide_tag{})));
        }
    }

    [[nodiscard]] HWY_INLINE narrow digits(std::size_t index) const {
        return hn::Load(narrow_tag{}, &digits_[16 * index]);
    }
    /// Returns one bit for each digit that is not zero.
    [[nodiscard]] HWY_INLINE std::uint32_t significant(std::size_t index) const {
        return significant_[index / step_cells] >> (16 * (index % step_cells)) & 0xFFFFU;
    }

private:
    static constexpr std::size_t step_cells = wide_bytes / 16;

    alignas(64) std::array<std::uint64_t, 2 * group_cells> halves_;
    alignas(64) std::array<std::uint8_t, 16 * group_cells> digits_;
    std::array<std::uint64_t, group_cells / step_cells> significant_; ///< Each step has one word.
};

/// Prints the cells that have a bit in `rare` again, by the reference. Returns whether they were all finite.
HWY_INLINE bool print_rare_cells(std::uint32_t rare, data_type type, const void* values, const print_target& to) {
    bool finite = true;
    for (; rare != 0; rare &= rare - 1)
        finite = print_in_slot(type, values, static_cast<std::size_t>(std::countr_zero(rare)), to) && finite;
    return finite;
}

HWY_INLINE narrow as_characters(narrow digits) { return hn::Or(digits, splat(narrow_tag{}, '0')); }

/// Puts a minus before `begin` if the number is negative, and returns the new start.
HWY_INLINE char* put_sign(char* begin, bool negative) {
    begin[-1] = '-';
    return begin - (negative ? 1 : 0);
}

/// Stores 17 bytes, with a point after `whole` digits. `whole` is from -16 to 16: the caller supplies zeros in front.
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
HWY_INLINE bool is_negative(T value) {
    return std::is_signed_v<T> && static_cast<std::int64_t>(value) < 0;
}

template <class T>
HWY_INLINE std::uint64_t magnitude_of(T value) {
    const std::uint64_t sign = is_negative(value) ? ~std::uint64_t{0} : 0;
    return (static_cast<std::uint64_t>(value) ^ sign) - sign;
}

template <class T>
HWY_INLINE void print_integers(const T* values, const print_target to) {
    digit_group group;
    std::uint32_t long_ones = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        std::uint64_t magnitude = magnitude_of(values[index]);
        if (HWY_UNLIKELY(magnitude >= sixteen_digits)) {
            long_ones |= 1U << index;
            magnitude %= sixteen_digits;
        }
        group.set(index, magnitude);
    }
    group.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const out = to.out + index * slot_bytes + digits_at;
        store(as_characters(group.digits(index)), out);
        char* begin = out + std::countr_zero(group.significant(index) | 0x8000U);
        if (HWY_UNLIKELY((long_ones >> index & 1U) != 0)) {
            begin = out;
            for (std::uint64_t top = magnitude_of(values[index]) / sixteen_digits; top != 0; top /= 10)
                *--begin = static_cast<char>('0' + top % 10);
        }
        to.cells[index] = to.cell(put_sign(begin, is_negative(values[index])), out + 16);
    }
}

HWY_INLINE void print_decimals(data_type type, const decimal* values, const print_target to) {
    const std::ptrdiff_t whole = 16 - std::ptrdiff_t{type.scale};
    if (whole < 1) return static_cast<void>(print_values_plainly(type, values, to));
    digit_group group;
    std::uint32_t rare = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const auto low = static_cast<std::int64_t>(values[index].low);
        const bool fits = values[index].high == low >> 63U && magnitude_of(low) < sixteen_digits;
        rare |= (fits ? 0U : 1U) << index;
        group.set(index, fits ? magnitude_of(low) : 0);
    }
    group.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const out = to.out + index * slot_bytes + digits_at;
        store_with_point(group.digits(index), whole, out);
        char* const begin = out + std::countr_zero(group.significant(index) | 1U << (whole - 1));
        to.cells[index] = to.cell(put_sign(begin, values[index].high < 0), out + (type.scale == 0 ? 16 : 17));
    }
    print_rare_cells(rare, type, values, to);
}
