// Converts integers of up to 20 digits. The reference is convert_value(). Included by kernels.cpp for each target.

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
        // A leading zero may mark a code, so the cell is left to the reference.
        const bool leading_zero = ((*begin == '0' ? length : 0) >> 1U) != 0;
        return non_digits(low) == 0 && !leading_zero &&
               magnitude <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    }
};

// Converts a tile of integers of up to 16 characters. For 32 bits it takes only nine digits, which always fit.
//     text    -4073125519,7
//     head    4073125.       the first eight bytes, less the sign
//     high    00000040       those of them that are not in the tail, moved to the right
//     low     73125519       the last eight bytes
template <class T>
struct integer_tile {
    static HWY_INLINE std::uint64_t tile(const tile_bounds& cells, char /*decimal*/, T* values) {
        return cells.all_within(8) ? convert<false>(cells, values) : convert<true>(cells, values);
    }

    template <bool HasTail>
    static HWY_INLINE std::uint64_t convert(const tile_bounds& cells, T* values) {
        cell_words heads;
        cell_words tails;
        fetch_words(cells.text, cells.begin, cells.count, heads);
        if constexpr (HasTail) fetch_words(cells.text - 8, cells.ends(), cells.count, tails);
        std::uint64_t odd = 0;
        for (std::size_t row = 0; row < cells.count; row += step_cells) {
            const unsigned_head head{load_longs(heads, row), load_longs(cells.length, row)};
            longs high = hn::Zero(long_tag{});
            longs low = align_right(head.digits, head.length);
            longs faults = head.bad_start(head.length);
            if constexpr (HasTail) {
                const longs in_head = hn::Sub(head.length, each_long(8));
                const longs tail = digit_values(load_longs(tails, row));
                high = hn::And(align_right(head.digits, in_head), where_less(hn::Zero(long_tag{}), in_head));
                low = hn::Xor(tail, bytes_before(hn::Sub(hn::Zero(long_tag{}), in_head), tail));
                faults = hn::Or(faults, where_less(each_long(sizeof(T) == 8 ? 16 : 9), head.length));
            }
            if constexpr (std::is_unsigned_v<T>) faults = hn::Or(faults, head.negative);
            odd |= flags_of(hn::Or(faults, non_digits_in(high, low))) << row;
            const longs magnitude = HasTail ? join_halves(fold_words(high, low)) : fold_words(low, high);
            store(hn::Sub(hn::Xor(magnitude, head.negative), head.negative), values + row);
        }
        return odd;
    }

    static HWY_INLINE void store(longs numbers, T* values) {
        auto* const out = reinterpret_cast<std::make_unsigned_t<T>*>(values);
        if constexpr (sizeof(T) == 8) {
            hn::StoreU(numbers, long_tag{}, out);
        } else {
            const hn::Rebind<std::uint32_t, long_tag> narrower;
            hn::StoreU(hn::TruncateTo(narrower, numbers), narrower, out);
        }
    }
};

template <class T, bool MayBeQuoted>
cell_masks convert_integers(const cells& column, void* out) {
    auto* const values = static_cast<T*>(out);
    const cell_masks masks = convert_filled_cells<integer_tile<T>, MayBeQuoted>(column, values);
    return retry_cells<integer_parser<T>, MayBeQuoted>(column, masks, values);
}
