// Converts a tile of doubles at once, wherever their decimal mark is. Flagged cells go to float_parser. Included by
// kernels.cpp for each target.

HWY_INLINE wide mark_places(wide digits, wide place, char decimal) {
    return hn::IfThenElseZero(hn::Eq(digits, splat(wide_tag{}, static_cast<char>(decimal ^ '0'))),
                              hn::Add(place, hn::Set(wide_tag{}, 1)));
}

HWY_INLINE void store_signed(doubles magnitude, const number_heads& heads, std::size_t row, double* values) {
    hn::StoreU(hn::Or(magnitude, hn::BitCast(double_tag{}, hn::ShiftLeft<63>(load_longs(heads.negative, row)))),
               double_tag{}, values + row);
}

/// Returns the number of digits after the mark, given the mark's place plus one. Without a mark the result is 127, so
/// no digit moves.
HWY_INLINE longs digits_kept(longs mark) {
    return hn::And(hn::Sub(mark, hn::Set(long_tag{}, 1)), hn::Set(long_tag{}, 127));
}

// Converts cells of up to 15 characters and no exponent. Digits and divisor are both exact, so one division rounds
// correctly.
//     window    00001234.567
//     digits    000001234567     what stands before the mark moves up one place
//     divisor   000000001000     a one at the mark's place, folded like any number
template <bool MayBeQuoted>
struct short_floats {
    number_heads heads;
    windows last;

    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, const cell& at) {
        heads.take<MayBeQuoted>(2 * pair + parity, at);
        last.take(pair, parity, at.end);
    }

    HWY_INLINE cell_masks convert(const cells& column, double* values) {
        gather_cells<MayBeQuoted>(column, *this);
        cell_masks masks = heads.inspect(15, column.decimal);
        const wide place = places();
        const wide one = hn::Set(wide_tag{}, 1);
        for (std::size_t row = 0; row < column.count; row += step_cells) {
            const longs length = load_longs(heads.length, row);
            wide digits[2];
            wide divisor[2];
            for (std::size_t half = 0; half < 2; ++half)
                digits[half] = hn::IfThenElseZero(is_below(place, spread(length, half)), last.digits(row, half));
            const longs mark = sum_windows(mark_places(digits[0], place, column.decimal),
                                           mark_places(digits[1], place, column.decimal));
            for (std::size_t half = 0; half < 2; ++half) {
                digits[half] = hn::IfThenElse(is_below(place, spread(digits_kept(mark), half)), digits[half],
                                              hn::ShiftLeftBytes<1>(wide_tag{}, digits[half]));
                divisor[half] = hn::IfThenElseZero(hn::Eq(place, hn::SaturatedSub(spread(mark, half), one)), one);
            }
            masks.odd |= bits(long_tag{}, hn::Ne(sum_windows(excess_over_nine(digits[0]), excess_over_nine(digits[1])),
                                                 hn::Zero(long_tag{})))
                         << row;
            // A cell with several marks is flagged and may have no divisor. The kernel must not divide by zero.
            const doubles scale =
                hn::Max(to_doubles(join_halves(fold_windows(divisor[0], divisor[1]))), hn::Set(double_tag{}, 1));
            store_signed(hn::Div(to_doubles(join_halves(fold_windows(digits[0], digits[1]))), scale), heads, row,
                         values);
        }
        return masks;
    }
};

#if HWY_NATIVE_FMA
/// Converts cells of up to 19 significant digits in 32 characters, then perhaps an exponent like e+05. The doubles are
/// correctly rounded, or for a `T` of float just close enough for narrows_safely().
template <class T, bool MayBeQuoted>
struct long_floats {
    number_heads heads;
    windows last;
    windows before_last;
    per_cell<std::uint32_t> exponent; ///< Holds the exponent's four bytes at first, and later its value plus `bias`.
    per_cell<std::uint32_t> lacks_exponent;
    static constexpr std::uint32_t bias = 256;

    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, cell at) {
        const auto tail = bytes_at<std::uint32_t>(at.end - 4);
        const bool has_exponent = at.end - at.begin > 4 && (tail & 0xDFU) == 'E';
        exponent[2 * pair + parity] = has_exponent ? tail : bytes_at<std::uint32_t>("e+00");
        lacks_exponent[2 * pair + parity] = has_exponent ? 0 : 1;
        at.end -= has_exponent ? 4 : 0;
        heads.take<MayBeQuoted>(2 * pair + parity, at);
        last.take(pair, parity, at.end);
        before_last.take(pair, parity, at.end - 16);
    }

    HWY_INLINE std::uint64_t read_exponents() {
        per_cell<std::uint8_t> odd;
        for (std::size_t row = 0; row < tile_rows; ++row) {
            const std::uint32_t sign = exponent[row] >> 8U & 0xFFU;
            const std::uint32_t tens = (exponent[row] >> 16U & 0xFFU) - '0';
            const std::uint32_t ones = (exponent[row] >> 24U) - '0';
            odd[row] = static_cast<std::uint8_t>((std::max(tens, ones) > 9 ? 1 : 0) |
                                                 ((sign != '+' ? 1 : 0) & (sign != '-' ? 1 : 0)));
            exponent[row] = (sign == '-' ? bias - (tens * 10 + ones) : bias + tens * 10 + ones) & 0x3FFU;
        }
        return bits(odd);
    }

    /// Returns (`leading` * 10^8 + `trailing`) * 10^`power`. `power` must be within 22 of zero.
    ///
    /// The significand is held exactly as two doubles. A fused multiply-add gives the exact error of the one product or
    /// quotient, so `estimate + correction` is right to about 100 bits. The sum rounds correctly unless it is almost a
    /// tie, which shows when the correction is nudged both ways.
    static HWY_INLINE doubles scale(doubles leading, doubles trailing, doubles power, hn::Mask<double_tag>& unsure) {
        const double_tag tag;
        if constexpr (std::is_same_v<T, float>) {
            const doubles place = hn::Add(power, hn::Set(tag, largest_power));
            const doubles known = hn::Min(hn::Max(place, hn::Zero(tag)), hn::Set(tag, 2 * largest_power));
            unsure = hn::Ne(known, place);
            return hn::Mul(hn::MulAdd(leading, hn::Set(tag, 1e8), trailing), look_up(powers_of_ten.data(), known));
        }
        const doubles high = hn::Mul(leading, hn::Set(tag, 1e8));
        const doubles low = hn::Add(hn::MulSub(leading, hn::Set(tag, 1e8), high), trailing);
        const doubles head = hn::Add(high, low);
        const doubles rest = hn::Sub(low, hn::Sub(head, high));

        const doubles size = hn::Min(hn::Abs(power), hn::Set(tag, 22));
        const doubles ten_to = look_up(exact_powers<double>.data(), size);
        const doubles product = hn::Mul(head, ten_to);
        const doubles quotient = hn::Div(head, ten_to);
        const auto divides = hn::Lt(power, hn::Zero(tag));
        const doubles estimate = hn::IfThenElse(divides, quotient, product);
        const doubles correction =
            hn::IfThenElse(divides, hn::Div(hn::Add(hn::NegMulAdd(quotient, ten_to, head), rest), ten_to),
                           hn::MulAdd(rest, ten_to, hn::MulSub(head, ten_to, product)));
        const doubles result = hn::MulAdd(correction, hn::Set(tag, 1 + 0x1p-30), estimate);
        unsure = hn::Or(hn::Ne(result, hn::MulAdd(correction, hn::Set(tag, 1 - 0x1p-30), estimate)),
                        hn::Ne(size, hn::Abs(power)));
        return result;
    }

    HWY_INLINE cell_masks convert(const cells& column, double* values) {
        gather_cells<MayBeQuoted>(column, *this);
        cell_masks masks = heads.inspect(32, column.decimal);
        masks.odd |= read_exponents();
        const double_tag tag;
        const wide low_place = places();
        const wide high_place = hn::Add(low_place, hn::Set(wide_tag{}, 16));
        for (std::size_t row = 0; row < column.count; row += step_cells) {
            const longs length = load_longs(heads.length, row);
            wide low[2];
            wide high[2];
            wide marks[2];
            for (std::size_t half = 0; half < 2; ++half) {
                low[half] = hn::IfThenElseZero(is_below(low_place, spread(length, half)), last.digits(row, half));
                high[half] =
                    hn::IfThenElseZero(is_below(high_place, spread(length, half)), before_last.digits(row, half));
                marks[half] = hn::Add(mark_places(low[half], low_place, column.decimal),
                                      mark_places(high[half], high_place, column.decimal));
            }
            const longs mark = sum_windows(marks[0], marks[1]);
            for (std::size_t half = 0; half < 2; ++half) {
                const wide kept = spread(digits_kept(mark), half);
                low[half] = hn::IfThenElse(is_below(low_place, kept), low[half],
                                           hn::CombineShiftRightBytes<15>(wide_tag{}, low[half], high[half]));
                high[half] = hn::IfThenElse(is_below(high_place, kept), high[half],
                                            hn::ShiftLeftBytes<1>(wide_tag{}, high[half]));
            }
            const longs excess =
                sum_windows(excess_over_nine(hn::Max(low[0], high[0])), excess_over_nine(hn::Max(low[1], high[1])));
            const longs halves = fold_windows(low[0], low[1]);
            const doubles top = to_doubles(hn::And(join_halves(fold_windows(high[0], high[1])),
                                                   hn::Set(long_tag{}, (std::uint64_t{1} << 52U) - 1)));
            const doubles leading =
                hn::MulAdd(top, hn::Set(tag, 1e8), to_doubles(hn::And(halves, hn::Set(long_tag{}, 0xFFFFFFFF))));
            const doubles fraction = hn::Max(hn::Sub(to_doubles(mark), hn::Set(tag, 1)), hn::Zero(tag));
            const doubles power = hn::Sub(hn::Sub(to_doubles(load_longs(exponent, row)), hn::Set(tag, bias)), fraction);
            auto unsure = hn::FirstN(tag, 0);
            store_signed(scale(leading, to_doubles(hn::ShiftRight<32>(halves)), power, unsure), heads, row, values);

            // Beyond 31 characters the mask on `top` could hide digits. A long whole number may not be exact.
            const doubles characters = to_doubles(length);
            const auto too_long = hn::Gt(characters, hn::IfThenElse(hn::Eq(to_doubles(mark), hn::Zero(tag)),
                                                                    hn::Set(tag, 15), hn::Set(tag, 31)));
            // More than 17 digits without an exponent are for the reference to judge.
            const auto is_plain = hn::RebindMask(tag, hn::Eq(load_longs(lacks_exponent, row), hn::Set(long_tag{}, 1)));
            const doubles too_high = hn::IfThenElse(is_plain, hn::Set(tag, 10), hn::Set(tag, 1000));
            const auto odd = hn::Or(hn::Or(unsure, too_long),
                                    hn::Or(hn::Ge(top, too_high), hn::Ne(to_doubles(excess), hn::Zero(tag))));
            masks.odd |= bits(tag, odd) << row;
        }
        return masks;
    }
};

#endif

/// Tries the kernels from the quickest to the most general, until a kernel leaves few cells.
template <class T, bool MayBeQuoted>
HWY_INLINE cell_masks convert_tile(const cells& column, double* values) {
    cell_masks masks = convert_filled_cells<decimal_tile<T>, MayBeQuoted>(column, values);
    if (std::popcount(masks.odd) <= 8) return masks;
    const cell first = cell_at<MayBeQuoted>(column.text, column.ends, column.rows[std::countr_zero(masks.odd)]);
    if (first.end - first.begin < 16 && (first.end[-4] | 0x20) != 'e') {
        short_floats<MayBeQuoted> tile;
        masks = tile.convert(column, values);
    }
#if HWY_NATIVE_FMA
    if (std::popcount(masks.odd) > 8) {
        long_floats<T, MayBeQuoted> tile;
        masks = tile.convert(column, values);
    }
#endif
    return masks;
}

template <bool MayBeQuoted>
cell_masks convert_doubles(const cells& column, void* out) {
    auto* const values = static_cast<double*>(out);
    return retry_cells<float_parser<double>, MayBeQuoted>(column, convert_tile<double, MayBeQuoted>(column, values),
                                                          values);
}

template <bool MayBeQuoted>
cell_masks convert_floats(const cells& column, void* out) {
    per_cell<double> estimates{};
    cell_masks masks = convert_tile<float, MayBeQuoted>(column, estimates.data());
    per_cell<float> narrowed;
    per_cell<std::uint8_t> unsure;
    for (std::size_t row = 0; row < tile_rows; ++row) {
        unsure[row] = narrows_safely(estimates[row]) ? 0 : 1;
        narrowed[row] = static_cast<float>(estimates[row]);
    }
    masks.odd |= bits(unsure);
    std::memcpy(out, narrowed.data(), column.count * sizeof(float));
    return retry_cells<float_parser<float>, MayBeQuoted>(column, masks, static_cast<float*>(out));
}
