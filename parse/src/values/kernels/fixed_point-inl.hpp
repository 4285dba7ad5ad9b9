// Converts values of the type decimal, without an exponent. The reference is convert_value(). Included by kernels.cpp
// for each target.

__extension__ using unscaled_digits = unsigned __int128;

HWY_INLINE decimal signed_decimal(unscaled_digits magnitude, bool negative) {
    const unscaled_digits value = negative ? 0 - magnitude : magnitude;
    return {static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64U)};
}

/// Parses one cell of up to 32 characters.
struct fixed_point_parser {
    static HWY_INLINE bool read(const char* begin, const char* end, const cells& column, decimal& value) {
        static constexpr auto tens = [] {
            std::array<unscaled_digits, 39> powers{1};
            for (std::size_t at = 1; at < powers.size(); ++at) powers[at] = powers[at - 1] * 10;
            return powers;
        }();
        const bool negative = *begin == '-';
        begin += negative ? 1 : 0;
        if (static_cast<std::size_t>(end - begin - 1) >= 32) return false;
        const std::uint32_t marks = marks_in(end, end - begin);
        const std::ptrdiff_t after_mark = std::countl_zero(marks);
        if (marks != 0 && ((marks & (marks - 1)) != 0 || end[-1 - after_mark] != column.decimal)) return false;
        const std::ptrdiff_t fraction = after_mark & 31;
        const std::ptrdiff_t digits = end - begin - (marks != 0 ? 1 : 0);
        const std::ptrdiff_t whole = digits - fraction;
        if (digits == 0 || (*begin == '0' && whole > 1)) return false; // A leading zero may mark a code.
        if (fraction > column.scale || whole > column.precision - column.scale) return false;
        const unscaled_digits high = fold_digits(join_digits(end - 16, after_mark - 16, digits - 16));
        const unscaled_digits all = high * ten_to_16 + fold_digits(join_digits(end, after_mark, digits));
        value = signed_decimal(all * tens[column.scale - fraction], negative);
        return true;
    }
};

// Converts a tile whose values have up to 16 digits. One shuffle drops the mark and pads the fraction, here to a
// scale of 4:
//     window    000000001234.567
//     place     ..........543210     a byte's distance from the cell's end
//     source    ..........54210-     the place that each byte is taken from
//     digits    0000000012345670
template <bool MayBeQuoted>
struct fixed_point_tile {
    number_heads heads;
    windows last;

    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, const cell& at) {
        heads.take<MayBeQuoted>(2 * pair + parity, at);
        last.take(pair, parity, at.end);
    }

    /// Moves the digits to the column's scale. Each window of `mark` is filled with the decimal mark's place plus one,
    /// or with zero if the cell has no mark.
    static HWY_INLINE wide in_scale(wide digits, wide mark, std::uint8_t scale) {
        const wide place = places();
        const wide scales = hn::Set(wide_tag{}, scale);
        // A true lane counts as minus one.
        const wide in_fraction = hn::VecFromMask(wide_tag{}, is_below(place, scales));
        const wide source = hn::Add(hn::Add(hn::Sub(place, scales), mark), in_fraction);
        const wide outside = hn::And(source, hn::Set(wide_tag{}, 0xF0));
        return hn::IfThenElseZero(hn::Eq(outside, hn::Zero(wide_tag{})),
                                  hn::TableLookupBytes(digits, hn::AndNot(source, hn::Set(wide_tag{}, 15))));
    }

    HWY_INLINE cell_masks convert(const cells& column, decimal* values) {
        gather_cells<MayBeQuoted>(column, *this);
        cell_masks masks = heads.inspect(16, column.decimal);
        const wide place = places();
        const longs most_whole = each_long(std::min<std::uint64_t>(column.precision, 16) - column.scale);
        per_cell<std::uint64_t> numbers;
        for (std::size_t row = 0; row < column.count; row += step_cells) {
            const longs length = load_longs(heads.length, row);
            wide digits[2];
            for (std::size_t half = 0; half < 2; ++half)
                digits[half] = hn::IfThenElseZero(is_below(place, spread(length, half)), last.digits(row, half));
            // With several marks, the sum is not the place of any mark, so the marks stay among the digits and are
            // flagged.
            const longs mark = sum_windows(mark_places(digits[0], place, column.decimal),
                                           mark_places(digits[1], place, column.decimal));
            for (std::size_t half = 0; half < 2; ++half)
                digits[half] = in_scale(digits[half], spread(mark, half), column.scale);
            const longs too_many =
                hn::Or(where_less(each_long(column.scale + 1U), mark), where_less(most_whole, hn::Sub(length, mark)));
            const longs excess = sum_windows(excess_over_nine(digits[0]), excess_over_nine(digits[1]));
            masks.odd |= flags_of(hn::Or(too_many, excess)) << row;
            const longs negative = hn::Sub(hn::Zero(long_tag{}), load_longs(heads.negative, row));
            const longs magnitude = join_halves(fold_windows(digits[0], digits[1]));
            hn::Store(hn::Sub(hn::Xor(magnitude, negative), negative), long_tag{}, &numbers[row]);
        }
        for (std::size_t row = 0, count = column.count; row < count; ++row)
            values[row] = {numbers[row], static_cast<std::int64_t>(numbers[row]) >> 63U};
        return masks;
    }
};

template <bool MayBeQuoted>
cell_masks convert_fixed_points(const cells& column, void* out) {
    auto* const values = static_cast<decimal*>(out);
    fixed_point_tile<MayBeQuoted> tile;
    const cell_masks masks = column.scale < 16 ? tile.convert(column, values) : leave_all_cells(column, out);
    return retry_cells<fixed_point_parser, MayBeQuoted>(column, masks, values);
}
