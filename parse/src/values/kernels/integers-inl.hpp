// Integers of up to 20 digits. The reference is convert_value(). Included by kernels.cpp for each target.

constexpr std::uint64_t ten_to_16 = 10'000'000'000'000'000;

// text      ...,12,-40731,      one load that ends where the cell ends
// digits    ???????? 40731
// masked    00000000040731      folded to one number
template <class T>
struct integer_parser {
    static HWY_INLINE bool read(const char* begin, const char* end, const cells& /*column*/, T& value) {
        const std::uint64_t negative = std::is_signed_v<T> && *begin == '-' ? 1 : 0;
        begin += negative;
        const auto length = static_cast<std::size_t>(end - begin);
        std::uint64_t magnitude = 0;
        if (HWY_UNLIKELY(length - 1 >= 16)) {
            if (length - 1 >= 20) return false;
            const narrow high = hn::And(digits_before(end - 16), last_lanes(static_cast<std::ptrdiff_t>(length) - 16));
            magnitude = fold_digits(high);
            if (non_digits(high) != 0 || magnitude >= ~std::uint64_t{0} / ten_to_16) return false;
            magnitude *= ten_to_16;
        }
        const narrow low = hn::And(digits_before(end), last_lanes(static_cast<std::ptrdiff_t>(length)));
        magnitude += fold_digits(low);
        value = static_cast<T>((magnitude ^ (0 - negative)) + negative);
        // A leading zero may mark a code, which the reference decides.
        const bool leading_zero = ((*begin == '0' ? length : 0) >> 1U) != 0;
        return non_digits(low) == 0 && !leading_zero &&
               magnitude <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    }
};

/// The same for a tile, up to 16 digits. For 32 bits it takes nine, which always fit.
template <class T, bool MayBeQuoted>
struct integer_tile {
    number_heads heads;
    windows last;

    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, const cell& at) {
        heads.take<MayBeQuoted>(2 * pair + parity, at);
        last.take(pair, parity, at.end);
    }

    HWY_INLINE cell_masks convert(const cells& column, T* values) {
        gather_cells<MayBeQuoted>(column, *this);
        cell_masks masks = heads.inspect(sizeof(T) == 8 ? 16 : 9, column.decimal);
        if constexpr (std::is_unsigned_v<T>) {
            for (std::size_t row = 0; row < tile_rows; ++row) masks.odd |= std::uint64_t{heads.negative[row]} << row;
        }
        const wide place = places();
        for (std::size_t row = 0; row < column.count; row += step_cells) {
            const longs length = load_longs(heads.length, row);
            const wide even = hn::IfThenElseZero(is_below(place, spread(length, 0)), last.digits(row, 0));
            const wide odd = hn::IfThenElseZero(is_below(place, spread(length, 1)), last.digits(row, 1));
            masks.odd |= bits(long_tag{},
                              hn::Ne(sum_windows(excess_over_nine(even), excess_over_nine(odd)), hn::Zero(long_tag{})))
                         << row;
            const longs sign = hn::Sub(hn::Zero(long_tag{}), load_longs(heads.negative, row));
            const longs value = hn::Sub(hn::Xor(join_halves(fold_windows(even, odd)), sign), sign);
            auto* const out = reinterpret_cast<std::make_unsigned_t<T>*>(values + row);
            if constexpr (sizeof(T) == 8) {
                hn::StoreU(value, long_tag{}, out);
            } else {
                const hn::Rebind<std::uint32_t, long_tag> narrower;
                hn::StoreU(hn::TruncateTo(narrower, value), narrower, out);
            }
        }
        return masks;
    }
};

template <class T, bool MayBeQuoted>
cell_masks convert_integers(const cells& column, void* out) {
    auto* const values = static_cast<T*>(out);
    integer_tile<T, MayBeQuoted> tile;
    return retry_cells<integer_parser<T>, MayBeQuoted>(column, tile.convert(column, values), values);
}
