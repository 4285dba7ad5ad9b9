// These steps convert a whole tile with vectors. Included by kernels.cpp for each target.
//
// A short scalar loop copies what matters of each cell into arrays. From there on no step looks at a single cell, so no
// branch depends on the data. Cells that the steps flag get a second try, one by one.

using long_tag = hn::Repartition<std::uint64_t, wide_tag>;
using longs = hn::Vec<long_tag>;
using double_tag = hn::Repartition<double, wide_tag>;
using doubles = hn::Vec<double_tag>;

/// A step takes this many cells: two vectors of 16-byte windows, which give one vector of values.
constexpr std::size_t step_cells = hn::MaxLanes(long_tag{});

template <class T>
struct alignas(64) per_cell : std::array<T, tile_rows> {};

template <class T>
HWY_INLINE T bytes_at(const char* text) {
    T value;
    std::memcpy(&value, text, sizeof value);
    return value;
}

/// Returns one bit for each flag that is not zero.
HWY_INLINE std::uint64_t bits(const per_cell<std::uint8_t>& flags) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at < tile_rows; at += wide_bytes)
        word |= bits(wide_tag{}, hn::Ne(hn::Load(wide_tag{}, flags.data() + at), hn::Zero(wide_tag{}))) << at;
    return word;
}

/// Returns the rows of a full tile. A short tile is copied to `spare`, and filled up with its last row.
HWY_INLINE const std::uint32_t* whole_tile_of_rows(const cells& column, per_cell<std::uint32_t>& spare) {
    if (column.count == tile_rows) return column.rows;
    std::fill(std::copy_n(column.rows, column.count, spare.begin()), spare.end(), column.rows[column.count - 1]);
    return spare.data();
}

/// Calls `take(pair, parity, cell)` for each cell of a whole tile.
template <bool MayBeQuoted, class Take>
HWY_INLINE void gather_cells(const cells& column, Take& take) {
    const cells local = column; // The stores cannot alias this copy.
    per_cell<std::uint32_t> spare;
    const std::uint32_t* const rows = whole_tile_of_rows(local, spare);
    for (std::size_t pair = 0; pair < tile_rows / 2; ++pair) {
        take(pair, 0, cell_at<MayBeQuoted>(local.text, local.ends, rows[2 * pair]));
        take(pair, 1, cell_at<MayBeQuoted>(local.text, local.ends, rows[2 * pair + 1]));
    }
}

/// Holds 16 bytes of each cell. Even and odd cells lie apart, since folding two vectors interleaves them.
struct alignas(64) windows {
    std::array<std::array<char, tile_rows * 8>, 2> bytes;

    HWY_INLINE void take(std::size_t pair, std::size_t parity, const char* end) {
        std::memcpy(bytes[parity].data() + pair * 16, end - 16, 16);
    }
    [[nodiscard]] HWY_INLINE wide digits(std::size_t row, std::size_t parity) const {
        return hn::Xor(load(wide_tag{}, bytes[parity].data() + row * 8), splat(wide_tag{}, '0'));
    }
};

/// Returns 15, 14, ... 0 in each window, which is the distance of each byte from the cell's end.
HWY_INLINE wide places() { return hn::AndNot(hn::Iota(wide_tag{}, 0), hn::Set(wide_tag{}, 15)); }

HWY_INLINE hn::Mask<wide_tag> is_below(wide a, wide b) {
    const hn::RebindToSigned<wide_tag> tag;
    return hn::RebindMask(wide_tag{}, hn::Lt(hn::BitCast(tag, a), hn::BitCast(tag, b)));
}

/// Copies the low byte of each even or odd cell's value across that cell's window.
HWY_INLINE wide spread(longs values, std::size_t parity) {
    return hn::TableLookupBytes(hn::BitCast(wide_tag{}, values),
                                hn::Set(wide_tag{}, static_cast<std::uint8_t>(8 * parity)));
}

/// Returns the sum of each window's bytes, in the order of the cells.
HWY_INLINE longs sum_windows(wide even, wide odd) {
    const longs a = hn::SumsOf8(even);
    const longs b = hn::SumsOf8(odd);
    return hn::Add(hn::InterleaveLower(long_tag{}, a, b), hn::InterleaveUpper(long_tag{}, a, b));
}

/// Returns a lane for each cell. The low half is the value of the first eight digits, and the high half is the value of
/// the last eight.
HWY_INLINE longs fold_windows(wide even, wide odd) {
#if HWY_ARCH_X86
#if HWY_TARGET == HWY_SSE4
#define MILLRACE_X86(name) _mm_##name
#elif HWY_TARGET == HWY_AVX2
#define MILLRACE_X86(name) _mm256_##name
#else
#define MILLRACE_X86(name) _mm512_##name
#endif
    const auto tens = MILLRACE_X86(set1_epi16)(0x010A);
    const auto hundreds = MILLRACE_X86(set1_epi32)(0x00010064);
    const auto fours =
        MILLRACE_X86(packus_epi32)(MILLRACE_X86(madd_epi16)(MILLRACE_X86(maddubs_epi16)(even.raw, tens), hundreds),
                                   MILLRACE_X86(madd_epi16)(MILLRACE_X86(maddubs_epi16)(odd.raw, tens), hundreds));
    return longs{MILLRACE_X86(madd_epi16)(fours, MILLRACE_X86(set1_epi32)(0x00012710))};
#undef MILLRACE_X86
#else
    const hn::Repartition<std::uint16_t, wide_tag> shorts;
    const hn::Repartition<std::uint32_t, wide_tag> ints;
    const auto join = [](auto tag, auto halves, unsigned scale) {
        using lane = hn::TFromD<decltype(tag)>;
        const auto pairs = hn::BitCast(tag, halves);
        const auto first = hn::And(pairs, hn::Set(tag, static_cast<lane>((1U << (sizeof(lane) * 4)) - 1)));
        return hn::Add(hn::Mul(first, hn::Set(tag, static_cast<lane>(scale))), hn::ShiftRight<sizeof(lane) * 4>(pairs));
    };
    const auto a = hn::BitCast(shorts, join(ints, join(shorts, even, 10), 100));
    const auto b = hn::BitCast(shorts, join(ints, join(shorts, odd, 10), 100));
    return hn::BitCast(long_tag{}, join(ints, hn::ConcatEven(shorts, b, a), 10000));
#endif
}

/// Returns the 16-digit number, given its folded halves.
HWY_INLINE longs join_halves(longs halves) {
    const hn::Repartition<std::uint32_t, wide_tag> ints;
    return hn::Add(hn::MulEven(hn::BitCast(ints, halves), hn::Set(ints, 100'000'000)), hn::ShiftRight<32>(halves));
}

HWY_INLINE longs load_longs(const per_cell<std::uint32_t>& values, std::size_t row) {
    return hn::PromoteTo(long_tag{}, hn::LoadU(hn::Rebind<std::uint32_t, long_tag>{}, values.data() + row));
}

HWY_INLINE wide excess_over_nine(wide digits) { return hn::SaturatedSub(digits, hn::Set(wide_tag{}, 9)); }

/// Holds the first bytes and the length of each number.
struct number_heads {
    per_cell<std::uint32_t> first_bytes;
    per_cell<std::uint32_t> length; ///< After inspect(), the length excludes the sign.
    per_cell<std::uint32_t> negative;

    template <bool MayBeQuoted>
    HWY_INLINE void take(std::size_t row, const cell& at) {
        first_bytes[row] = bytes_at<std::uint32_t>(at.begin);
        // "" is not an empty cell, so it gets a length that no number has.
        length[row] =
            static_cast<std::uint32_t>(at.end - at.begin) | (MayBeQuoted && !at.empty && at.end == at.begin ? ~0U : 0U);
    }

    /// Flags each cell that is too long, has a leading zero or has no digit. The compiler vectorises this loop.
    HWY_INLINE cell_masks inspect(std::uint32_t longest, char decimal) {
        per_cell<std::uint8_t> empty;
        per_cell<std::uint8_t> odd;
        for (std::size_t row = 0; row < tile_rows; ++row) {
            const std::uint32_t filled = length[row] != 0 ? 1 : 0;
            const std::uint32_t minus = ((first_bytes[row] & 0xFFU) == '-' ? 1 : 0) & filled;
            const std::uint32_t head = minus != 0 ? first_bytes[row] >> 8U : first_bytes[row];
            const std::uint32_t size = length[row] - minus;
            const std::uint32_t leading_zero = ((head & 0xF0FFU) == 0x3030 ? 1 : 0) & (size > 1 ? 1 : 0);
            const std::uint32_t bare_mark =
                ((head & 0xFFU) == static_cast<std::uint8_t>(decimal) ? 1 : 0) & (size == 1 ? 1 : 0);
            empty[row] = static_cast<std::uint8_t>(filled ^ 1U);
            odd[row] = static_cast<std::uint8_t>(((size - 1 >= longest ? 1 : 0) & filled) | leading_zero | bare_mark);
            length[row] = size;
            negative[row] = minus;
        }
        return {bits(empty), bits(odd)};
    }
};

/// Gives the flagged cells to `Parse::read`, which returns whether it converted the cell.
template <class Parse, bool MayBeQuoted, class T>
HWY_INLINE cell_masks retry_cells(const cells& column, cell_masks masks, T* values) {
    masks.odd &= every_cell(column);
    for (std::uint64_t rest = masks.odd; rest != 0; rest &= rest - 1) {
        const auto row = static_cast<std::size_t>(std::countr_zero(rest));
        const cell at = cell_at<MayBeQuoted>(column.text, column.ends, column.rows[row]);
        if (at.empty) {
            masks.empty |= std::uint64_t{1} << row;
            values[row] = {};
        }
        if (at.empty || Parse::read(at.begin, at.end, column, values[row])) masks.odd ^= std::uint64_t{1} << row;
    }
    return masks;
}
