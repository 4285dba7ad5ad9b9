// Finds where the cells of a tile lie, as arrays, and which cells are empty. Included by kernels.cpp for each target.

using int_tag = hn::Repartition<std::uint32_t, wide_tag>;
using ints = hn::Vec<int_tag>;
constexpr std::size_t int_lanes = hn::MaxLanes(int_tag{});

HWY_INLINE ints each_int(std::uint32_t value) { return hn::Set(int_tag{}, value); }

/// Returns the digit value of byte number `Byte` of each lane. Any other character comes out above 9.
template <int Byte>
HWY_INLINE ints digit_at(ints words) {
    return hn::Xor(hn::And(hn::ShiftRight<8 * Byte>(words), each_int(0xFF)), each_int('0'));
}

/// Returns zero in the lanes that are at most `highest`.
HWY_INLINE ints excess_over(std::uint32_t highest, ints values) {
    return hn::Xor(hn::Max(values, each_int(highest)), each_int(highest));
}

HWY_INLINE ints join_two_digits(ints tens, ints ones) {
    return hn::Add(hn::Add(hn::ShiftLeft<3>(tens), hn::Add(tens, tens)), ones);
}

/// Loads the bytes at each of `places`, for `count` cells and as many more as fill whole vectors.
template <class Word>
HWY_INLINE void fetch_words(const char* text, const per_cell<std::uint32_t>& places, std::size_t count,
                            per_cell<Word>& words) {
    for (std::size_t first = 0; first < count; first += int_lanes) {
        HWY_UNROLL(16)
        for (std::size_t lane = 0; lane < int_lanes; ++lane) {
            auto word = bytes_at<Word>(text + places[first + lane]);
            asm("" : "+r"(word)); // g++ would assemble vectors lane by lane, which is slower than storing each word.
            words[first + lane] = word;
        }
    }
}

struct tile_bounds {
    per_cell<std::uint32_t> begin;
    per_cell<std::uint32_t> length; ///< A cell that is a lone quote gets a huge length.
    const char* text;
    std::size_t count;
    std::uint64_t empty; ///< Has a bit for each empty row. The cell "" does not count as empty, but its length is zero.

    /// A cell's bounds are neighbours in the index, so one load fetches both.
    explicit HWY_INLINE tile_bounds(const cells& column) : text{column.text}, count{column.count}, empty{0} {
        alignas(64) std::array<std::uint32_t, 2 * tile_rows> pairs;
        per_cell<std::uint32_t> filled;
        const std::uint32_t* const rows = whole_tile_of_rows(column, filled);
        const std::uint32_t* const ends_before = column.ends - 1;
        HWY_UNROLL(16)
        for (std::size_t row = 0; row < tile_rows; ++row) std::memcpy(&pairs[2 * row], ends_before + rows[row], 8);

        const int_tag tag;
        HWY_UNROLL(8)
        for (std::size_t row = 0; row < tile_rows; row += int_lanes) {
            const ints low = hn::Load(tag, &pairs[2 * row]);
            const ints high = hn::Load(tag, &pairs[2 * row + int_lanes]);
            const ints first = hn::Add(hn::ConcatEven(tag, high, low), hn::Set(tag, 1));
            const ints size = hn::Sub(hn::ConcatOdd(tag, high, low), first);
            hn::Store(first, tag, &begin[row]);
            hn::Store(size, tag, &length[row]);
            empty |= bits(tag, hn::Eq(size, hn::Zero(tag))) << row;
        }
        empty &= every_cell(column);
    }

    [[nodiscard]] HWY_INLINE per_cell<std::uint32_t> ends() const {
        per_cell<std::uint32_t> sums;
        for (std::size_t row = 0; row < tile_rows; ++row) sums[row] = begin[row] + length[row];
        return sums;
    }

    /// Keeps only the cells that have a bit in `rows`, in order.
    HWY_INLINE void keep(std::uint64_t rows) {
        std::size_t kept = 0;
        for (; rows != 0; rows &= rows - 1, ++kept) {
            begin[kept] = begin[std::countr_zero(rows)];
            length[kept] = length[std::countr_zero(rows)];
        }
        count = kept;
    }

    /// Takes the quotes off each cell. If the quotes are malformed, what is left is not a valid value.
    HWY_INLINE void drop_quotes() {
        per_cell<std::uint32_t> heads;
        fetch_words(text, begin, count, heads);
        const int_tag tag;
        for (std::size_t row = 0; row < count; row += int_lanes) {
            const ints first_byte = hn::And(hn::Load(tag, &heads[row]), hn::Set(tag, 0xFF));
            const ints quote = hn::IfThenElseZero(hn::Eq(first_byte, hn::Set(tag, '"')), hn::Set(tag, 1));
            hn::Store(hn::Add(hn::Load(tag, &begin[row]), quote), tag, &begin[row]);
            hn::Store(hn::Sub(hn::Load(tag, &length[row]), hn::Add(quote, quote)), tag, &length[row]);
        }
    }

    /// Returns whether no cell is longer than `longest`. A few entries past the last cell may be counted too.
    [[nodiscard]] HWY_INLINE bool all_within(std::uint32_t longest) const {
        const int_tag tag;
        ints most = hn::Set(tag, longest);
        for (std::size_t row = 0; row < count; row += int_lanes) most = hn::Max(most, hn::Load(tag, &length[row]));
        return hn::AllTrue(tag, hn::Eq(most, hn::Set(tag, longest)));
    }
};

/// Calls `Convert::tile(bounds, decimal, values)` to fill in the values and flag the odd cells. `Convert` need not
/// handle empty cells. If many cells are empty, it is given only the other cells.
template <class Convert, bool MayBeQuoted, class T>
HWY_INLINE cell_masks convert_filled_cells(const cells& column, T* values) {
    tile_bounds tile{column};
    const std::uint64_t filled = every_cell(column) & ~tile.empty;
    const bool is_sparse = std::popcount(tile.empty) > 24 || filled == 0;
    if (is_sparse) tile.keep(filled);
    if constexpr (MayBeQuoted) tile.drop_quotes();
    per_cell<T> packed;
    const std::uint64_t flagged =
        filled != 0 ? Convert::tile(tile, column.decimal, is_sparse ? packed.data() : values) : 0;
    if (!is_sparse) {
        for (std::uint64_t rest = tile.empty; rest != 0; rest &= rest - 1) values[std::countr_zero(rest)] = 0;
        return {tile.empty, flagged & filled};
    }
    if (column.count == tile_rows) { // A size that the compiler knows takes a few stores, and no call.
        HWY_UNROLL(16)
        for (std::size_t at = 0; at < sizeof packed; at += wide_bytes)
            hn::StoreU(hn::Zero(wide_tag{}), wide_tag{}, reinterpret_cast<std::uint8_t*>(values) + at);
    } else {
        std::fill_n(values, column.count, T{});
    }
    std::uint64_t odd = 0;
    std::size_t next = 0;
    for (std::uint64_t rest = filled; rest != 0; rest &= rest - 1, ++next) {
        values[std::countr_zero(rest)] = packed[next];
        odd |= (flagged >> next & 1U) << std::countr_zero(rest);
    }
    return {tile.empty, odd};
}
