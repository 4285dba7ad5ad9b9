// Each 64-bit lane holds eight characters of a cell, the first in the lowest byte. Shifting a lane left therefore moves
// its text to the right. Included by kernels.cpp for each target.

using cell_words = per_cell<std::uint64_t>;

HWY_INLINE longs each_long(std::uint64_t value) { return hn::Set(long_tag{}, value); }
HWY_INLINE wide as_bytes(longs words) { return hn::BitCast(wide_tag{}, words); }
HWY_INLINE longs as_longs(wide bytes) { return hn::BitCast(long_tag{}, bytes); }
HWY_INLINE longs load_longs(const cell_words& words, std::size_t row) { return hn::Load(long_tag{}, &words[row]); }

/// Turns digits into their values. Any other character comes out above 9.
HWY_INLINE longs digit_values(longs words) { return hn::Xor(words, each_long(0x3030303030303030)); }

/// Returns all ones in each lane where `a` is less than `b`, as signed numbers.
HWY_INLINE longs where_less(longs a, longs b) {
    const hn::RebindToSigned<long_tag> tag;
    return hn::BitCast(long_tag{}, hn::VecFromMask(tag, hn::Lt(hn::BitCast(tag, a), hn::BitCast(tag, b))));
}

HWY_INLINE longs where_equal(longs a, longs b) { return hn::VecFromMask(long_tag{}, hn::Eq(a, b)); }

/// Zeroes the bytes of each word from number `count` on. The word's first byte has the number `first`.
HWY_INLINE longs bytes_before(longs count, longs words, std::uint64_t first = 0) {
    const wide everywhere =
        hn::TableLookupBytes(as_bytes(count), hn::And(hn::Iota(wide_tag{}, 0), hn::Set(wide_tag{}, 8)));
    const wide numbers = as_bytes(each_long(0x0706050403020100 + first * 0x0101010101010101));
    return as_longs(hn::IfThenElseZero(is_below(numbers, everywhere), as_bytes(words)));
}

/// Moves the first `count` bytes, from 1 to 8, to the end of the word.
HWY_INLINE longs align_right(longs words, longs count) {
    return hn::Shl(words, hn::Sub(each_long(64), hn::ShiftLeft<3>(count)));
}

/// Returns the numbers formed by two words of digit values, in the low and the high half of each lane.
HWY_INLINE longs fold_words(longs first, longs second) {
    return fold_windows(as_bytes(hn::InterleaveLower(long_tag{}, first, second)),
                        as_bytes(hn::InterleaveUpper(long_tag{}, first, second)));
}

/// A lane of the result is not zero if a byte of either word is not a digit value.
HWY_INLINE longs non_digits_in(longs first, longs second) {
    return as_longs(excess_over_nine(hn::Max(as_bytes(first), as_bytes(second))));
}

/// Returns one bit for each cell of a step whose `faults` are not zero.
HWY_INLINE std::uint64_t flags_of(longs faults) {
    return bits(long_tag{}, hn::Eq(faults, hn::Zero(long_tag{}))) ^ ((1U << step_cells) - 1);
}

/// Holds the first word of a number, without its minus. The byte that moves in is not a digit.
struct unsigned_head {
    HWY_INLINE unsigned_head(longs word, longs whole_length)
        : negative{where_equal(hn::And(word, each_long(0xFF)), each_long('-'))},
          digits{digit_values(hn::Shr(word, hn::And(negative, each_long(8))))},
          length{hn::Add(whole_length, negative)} {}

    /// Returns all ones if the whole part has no digit, or has a leading zero. A leading zero may mark a code.
    [[nodiscard]] HWY_INLINE longs bad_start(longs whole_digits) const {
        const longs starts_with_zero = where_equal(hn::And(digits, each_long(0xFF)), hn::Zero(long_tag{}));
        return hn::Or(where_equal(whole_digits, hn::Zero(long_tag{})),
                      hn::And(starts_with_zero, where_less(each_long(1), whole_digits)));
    }

    longs negative; ///< A lane is all ones if the number is negative.
    longs digits;
    longs length;
};

/// Converts whole numbers below 2^52. Such a number n forms the low bits of the double 2^52 + n.
HWY_INLINE doubles to_doubles(longs whole) {
    const doubles two_to_52 = hn::Set(double_tag{}, 0x1p52);
    return hn::Sub(hn::Or(hn::BitCast(double_tag{}, whole), two_to_52), two_to_52);
}

/// Each index must be a whole number below 256.
HWY_INLINE doubles look_up(const double* table, doubles index) {
    const hn::RebindToSigned<long_tag> index_tag;
    const auto low_bits = hn::BitCast(index_tag, hn::Add(index, hn::Set(double_tag{}, 0x1p52)));
    return hn::GatherIndex(double_tag{}, table, hn::And(low_bits, hn::Set(index_tag, 255)));
}
