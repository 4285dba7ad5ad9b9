// Converts a tile of doubles whose decimal mark is among the first eight characters, as in most tables. The reference
// is convert_value(). Included by kernels.cpp for each target.
//
// The mark is the anchor. The whole part moves to the right of one word, and the fraction is read from
// the mark on, so every digit has a fixed weight and no power of ten depends on the cell:
//     text        -1234.567890123,
//     whole       00001234
//     fraction    56789012  30000000  00000000
//     value       (123456789012 + 0.3) / 10^8

/// The doubles are correctly rounded, or for a `T` of float just close enough for narrows_safely().
template <class T>
class decimal_tile {
public:
    static HWY_INLINE std::uint64_t tile(tile_bounds& cells, char decimal, double* values) {
        decimal_tile self;
        if (!has_early_mark(cells, decimal)) return ~std::uint64_t{0};
        fetch_words(cells.text, cells.begin, cells.count, self.heads_);
        if (!shows_exponent(cells)) {
            if (cells.all_within(8)) return self.convert_short<false>(cells, decimal, values);
            return self.convert_long<false>(cells, decimal, values);
        }
        self.take_exponents(cells);
        if (cells.all_within(8)) return self.convert_short<true>(cells, decimal, values);
        return self.convert_long<true>(cells, decimal, values);
    }

private:
    static constexpr std::uint32_t bias = 128;

    /// Holds the whole part, as found in the first word of a cell.
    struct whole_part {
        HWY_INLINE whole_part(longs word, longs cell_length, char decimal) : head{word, cell_length} {
            const wide mark = splat(wide_tag{}, static_cast<char>(decimal ^ '0'));
            const longs marks = as_longs(hn::VecFromMask(wide_tag{}, hn::Eq(as_bytes(head.digits), mark)));
            const longs before_mark = hn::AndNot(marks, hn::Sub(marks, each_long(1)));
            const longs place = hn::SumsOf8(as_bytes(hn::And(before_mark, each_long(0x0101010101010101))));
            count =
                hn::BitCast(long_tag{}, hn::Min(hn::BitCast(int_tag{}, place), hn::BitCast(int_tag{}, head.length)));
            digits = align_right(head.digits, count);
            // The whole part may have at most seven digits.
            faults = hn::Or(head.bad_start(count), where_equal(count, each_long(8)));
        }

        unsigned_head head;
        longs count;
        longs digits;
        longs faults;
    };

    // These two functions look at the first few cells, to save an attempt. They never decide a value.
    static HWY_INLINE bool has_early_mark(const tile_bounds& cells, char decimal) {
        const narrow first = load(narrow_tag{}, cells.text + cells.begin[0]);
        return cells.length[0] < 8 || (bits(narrow_tag{}, hn::Eq(first, splat(narrow_tag{}, decimal))) & 0xFFU) != 0 ||
               shows_exponent(cells);
    }

    static HWY_INLINE bool shows_exponent(const tile_bounds& cells) {
        bool any = false;
        for (std::size_t row = 0; row < 4; ++row)
            any |= (cells.length[row] > 4) & (((cells.text - 4)[cells.begin[row] + cells.length[row]] | 0x20) == 'e');
        return any;
    }

    /// Takes an exponent such as "e+05" off each cell that ends with one.
    HWY_INLINE void take_exponents(tile_bounds& cells) {
        const int_tag tag;
        per_cell<std::uint32_t> tails;
        fetch_words(cells.text - 4, cells.ends(), cells.count, tails);
        for (std::size_t row = 0; row < cells.count; row += int_lanes) {
            const ints tail = hn::Load(tag, &tails[row]);
            const ints length = hn::Load(tag, &cells.length[row]);
            const ints tens = digit_at<2>(tail);
            const ints ones = digit_at<3>(tail);
            const ints too_short = hn::Xor(hn::Max(length, each_int(5)), length);
            const ints faults = hn::Or(excess_over(9, hn::Max(tens, ones)), too_short);
            const ints marks = hn::IfThenElseZero(hn::Eq(faults, hn::Zero(tag)),
                                                  hn::Or(hn::And(tail, each_int(0xFFFF)), each_int(0x20)));
            const auto is_up = hn::Eq(marks, each_int('e' | '+' << 8U));
            const auto is_down = hn::Eq(marks, each_int('e' | '-' << 8U));
            const ints size = join_two_digits(tens, ones);
            const ints exponent = hn::Sub(hn::IfThenElseZero(is_up, size), hn::IfThenElseZero(is_down, size));
            hn::Store(hn::Add(exponent, each_int(bias)), tag, &exponents_[row]);
            hn::Store(hn::Sub(length, hn::IfThenElseZero(hn::Or(is_up, is_down), each_int(4))), tag,
                      &cells.length[row]);
        }
    }

    /// `digits` is exact, and so is a power of ten up to 10^22, so one operation rounds correctly.
    template <bool HasExponent>
    HWY_INLINE doubles scale(doubles digits, std::size_t row, longs& faults) const {
        const double_tag tag;
        if constexpr (!HasExponent) return hn::Div(digits, hn::Set(tag, 1e8));
        const doubles power = hn::Sub(to_doubles(load_longs(exponents_, row)), hn::Set(tag, bias + 8));
        const doubles size = hn::Min(hn::Abs(power), hn::Set(tag, std::is_same_v<T, float> ? largest_power : 22));
        faults = hn::Or(faults, hn::BitCast(long_tag{}, hn::Xor(size, hn::Abs(power))));
        const doubles ten_to = look_up(&powers_of_ten[largest_power], size);
        return hn::IfThenElse(hn::Lt(power, hn::Zero(tag)), hn::Div(digits, ten_to), hn::Mul(digits, ten_to));
    }

    static HWY_INLINE void store(doubles magnitude, longs negative, double* values) {
        hn::StoreU(hn::Or(magnitude, hn::BitCast(double_tag{}, hn::ShiftLeft<63>(negative))), double_tag{}, values);
    }

    /// Converts a tile in which each cell fits in its first word.
    template <bool HasExponent>
    HWY_INLINE std::uint64_t convert_short(const tile_bounds& cells, char decimal, double* values) const {
        std::uint64_t odd = 0;
        for (std::size_t row = 0; row < cells.count; row += step_cells) {
            const whole_part whole{load_longs(heads_, row), load_longs(cells.length, row), decimal};
            const longs in_cell = bytes_before(whole.head.length, whole.head.digits);
            const longs fraction = hn::Shr(hn::ShiftRight<8>(in_cell), hn::ShiftLeft<3>(whole.count));
            longs faults = hn::Or(whole.faults, non_digits_in(whole.digits, fraction));
            const doubles digits = to_doubles(join_halves(fold_words(whole.digits, fraction)));
            store(scale<HasExponent>(digits, row, faults), whole.head.negative, values + row);
            odd |= flags_of(faults) << row;
        }
        return odd;
    }

    template <bool HasExponent>
    HWY_INLINE std::uint64_t convert_long(const tile_bounds& cells, char decimal, double* values) {
        per_cell<std::uint32_t> fraction_begin = cells.begin;
        longs has_long_fraction = hn::Zero(long_tag{});
        for (std::size_t row = 0; row < cells.count; row += step_cells) {
            const whole_part whole{load_longs(heads_, row), load_longs(cells.length, row), decimal};
            const longs after_mark = hn::Add(whole.count, each_long(1));
            const longs length = hn::Sub(whole.head.length, after_mark);
            const hn::Rebind<std::uint32_t, long_tag> narrower;
            const longs begin = hn::Add(load_longs(cells.begin, row), hn::Sub(after_mark, whole.head.negative));
            hn::Store(hn::TruncateTo(narrower, begin), narrower, &fraction_begin[row]);
            hn::Store(hn::Or(whole.digits, whole.faults), long_tag{}, &heads_[row]);
            hn::Store(length, long_tag{}, &fraction_length_[row]);
            hn::Store(whole.head.negative, long_tag{}, &negative_[row]);
            has_long_fraction = hn::Or(has_long_fraction, where_less(each_long(8), length));
        }
        fetch_words(cells.text, fraction_begin, cells.count, fraction_[0]);
#if HWY_NATIVE_FMA
        if (!HasExponent && flags_of(has_long_fraction) != 0) {
            fetch_words(cells.text + 8, fraction_begin, cells.count, fraction_[1]);
            fetch_words(cells.text + 16, fraction_begin, cells.count, fraction_[2]);
            return add_fractions<3, false>(cells.count, values);
        }
#endif
        return add_fractions<1, HasExponent>(cells.count, values);
    }

    HWY_INLINE longs fraction_word(std::size_t word, std::size_t row) const {
        return bytes_before(load_longs(fraction_length_, row), digit_values(load_longs(fraction_[word], row)),
                            8 * word);
    }

    template <std::size_t Words, bool HasExponent>
    HWY_INLINE std::uint64_t add_fractions(std::size_t count, double* values) const {
        std::uint64_t odd = 0;
        for (std::size_t row = 0; row < count; row += step_cells) {
            const longs whole = load_longs(heads_, row);
            const longs first = fraction_word(0, row);
            longs faults = hn::Or(non_digits_in(whole, first),
                                  where_less(each_long(8 * Words), load_longs(fraction_length_, row)));
            const doubles digits = to_doubles(join_halves(fold_words(whole, first)));
            const doubles magnitude =
                Words == 1 ? scale<HasExponent>(digits, row, faults) : with_rest(digits, row, faults);
            store(magnitude, load_longs(negative_, row), values + row);
            odd |= flags_of(faults) << row;
        }
        return odd;
    }

    /// The fraction's digits 9 to 24 are a correction below 10^-8, and so is what the double nearest to
    /// 10^-8 lacks. One fused multiply-add rounds the sum. That is correct unless the sum is almost a
    /// tie, which shows when the correction is nudged both ways by more than its error.
    HWY_INLINE doubles with_rest(doubles digits, std::size_t row, longs& faults) const {
        const double_tag tag;
        const longs second = fraction_word(1, row);
        const longs third = fraction_word(2, row);
        const longs halves = fold_words(second, third);
        const doubles unit = hn::Set(tag, 1e-8);
        const doubles unit_lacks = hn::Set(tag, -2.092256083012847e-25);
        const doubles rest =
            hn::Mul(hn::Set(tag, 1e-16), hn::MulAdd(to_doubles(hn::ShiftRight<32>(halves)), unit,
                                                    to_doubles(hn::And(halves, each_long(0xFFFFFFFF)))));
        const doubles correction = hn::MulAdd(digits, unit_lacks, rest);
        const doubles nudge = hn::MulAdd(digits, hn::Set(tag, 1e-38), hn::Mul(rest, hn::Set(tag, 0x1p-49)));
        const doubles above = hn::MulAdd(digits, unit, hn::Add(correction, nudge));
        const doubles below = hn::MulAdd(digits, unit, hn::Sub(correction, nudge));
        faults = hn::Or(hn::Or(faults, non_digits_in(second, third)), hn::BitCast(long_tag{}, hn::Xor(above, below)));
        if constexpr (std::is_same_v<T, double>) faults = hn::Or(faults, may_pass_17_digits(digits, row));
        return above;
    }

    /// The reference judges a cell with more than 17 significant digits, where digits * 10^fraction_length reaches
    /// 10^25. The high half of a double is its binary logarithm, in units of 2^-20 and too low by at most 0.0861.
    HWY_INLINE longs may_pass_17_digits(doubles digits, std::size_t row) const {
        constexpr std::uint32_t log_of_ten = 3'483'295;
        constexpr std::uint64_t limit = (1023U << 20U) + 26 * (log_of_ten - 1) - 90'400;
        const longs places = hn::Add(load_longs(fraction_length_, row), each_long(1));
        const longs log_of_scale = hn::MulEven(hn::BitCast(int_tag{}, places), each_int(log_of_ten));
        return where_less(each_long(limit), hn::Add(hn::ShiftRight<32>(hn::BitCast(long_tag{}, digits)), log_of_scale));
    }

    /// After the first pass of convert_long(), each word holds the whole part, which is spoilt if it has a fault.
    cell_words heads_;
    cell_words negative_;
    cell_words fraction_length_; ///< The length is -1 for a cell without a decimal mark.
    std::array<cell_words, 3> fraction_;
    per_cell<std::uint32_t> exponents_; ///< Each entry is an exponent plus `bias`.
};
