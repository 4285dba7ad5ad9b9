// ISO dates and times at fixed positions, eight bytes a step. The reference is convert_value().
// Included by kernels.cpp for each target.

// text      2024-03-
// pattern   0000-00-     xor leaves digit values, and zero for the right punctuation
// pairs     20.24..03    each byte becomes ten times itself plus its neighbour
class digit_pairs {
public:
    HWY_INLINE digit_pairs(const char* text, std::string_view pattern, std::uint64_t& faults) {
        std::uint64_t expected = 0;
        std::uint64_t headroom = 0;
        HWY_UNROLL(8)
        for (std::size_t at = 0; at < 8; ++at) {
            expected |= static_cast<std::uint64_t>(pattern[at]) << (8 * at);
            headroom |= std::uint64_t{pattern[at] == '0' ? 0x76U : 0x7FU} << (8 * at);
        }
        std::memcpy(&pairs_, text, sizeof pairs_);
        pairs_ ^= expected;
        faults |= (pairs_ | (pairs_ + headroom)) & 0x8080808080808080;
        pairs_ = pairs_ * 10 + (pairs_ >> 8U);
    }
    HWY_INLINE unsigned operator[](unsigned at) const { return static_cast<unsigned>(pairs_ >> (8 * at)) & 0xFFU; }

private:
    std::uint64_t pairs_ = 0;
};

struct time_parser {
    static HWY_INLINE bool read_day(const char* text, std::int32_t& days) {
        std::uint64_t faults = 0;
        const digit_pairs century{text, "0000-00-", faults};
        const digit_pairs rest{text + 2, "00-00-00", faults};
        const unsigned year = century[0] * 100 + rest[0];
        if (faults != 0 || !is_valid_day(year, rest[3], rest[6])) return false;
        days = days_since_epoch(year, rest[3], rest[6]);
        return true;
    }

    static HWY_INLINE bool read(const char* begin, const char* end, char /*decimal*/, std::int32_t& days) {
        return end - begin == 10 && read_day(begin, days);
    }

    static HWY_INLINE bool read(const char* begin, const char* end, char /*decimal*/, std::int64_t& microseconds) {
        std::int64_t fraction = 0;
        if (end - begin != 19) {
            end -= end[-1] == 'Z' ? 1 : 0;
            const std::ptrdiff_t digits = end - begin - 20;
            if (digits != -1) {
                if (static_cast<std::size_t>(digits - 1) >= 6 || begin[19] != '.') return false;
                const narrow values = hn::And(digits_before(end), last_lanes(digits));
                if (non_digits(values) != 0) return false;
                constexpr std::array<std::int64_t, 7> scale{0, 100'000, 10'000, 1000, 100, 10, 1};
                fraction = static_cast<std::int64_t>(fold_digits(values)) * scale[digits];
            }
        }
        std::uint64_t faults = 0;
        const digit_pairs clock{begin + 11, "00:00:00", faults};
        std::int32_t days = 0;
        if (faults != 0 || (begin[10] != ' ' && begin[10] != 'T') || clock[0] > 23 || clock[3] > 59 || clock[6] > 59 ||
            !read_day(begin, days))
            return false;
        microseconds =
            (std::int64_t{days} * 86400 + (clock[0] * 3600 + clock[3] * 60 + clock[6])) * 1'000'000 + fraction;
        return true;
    }
};

/// A tile of "YYYY-MM-DD" or "YYYY-MM-DD hh:mm:ss", as words of four characters. The compiler
/// vectorises the loop over them. T is std::int32_t for dates and std::int64_t for timestamps.
template <class T, bool MayBeQuoted>
struct time_tile {
    static constexpr bool has_clock = sizeof(T) == 8;
    per_cell<std::uint32_t> length, year, month, day, hour, minute, second;

    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, const cell& at) {
        const std::size_t row = 2 * pair + parity;
        length[row] = static_cast<std::uint32_t>(at.end - at.begin);
        year[row] = bytes_at<std::uint32_t>(at.begin);
        month[row] = bytes_at<std::uint32_t>(at.begin + 4);
        day[row] = bytes_at<std::uint32_t>(at.begin + 7);
        if constexpr (has_clock) {
            hour[row] = bytes_at<std::uint32_t>(at.begin + 10);
            minute[row] = bytes_at<std::uint32_t>(at.begin + 13);
            second[row] = bytes_at<std::uint32_t>(at.begin + 16);
        }
    }

    /// The two digits of a word such as "-03-", which must start with `mark`.
    static HWY_INLINE std::uint32_t pair_after(std::uint32_t word, std::uint32_t mark, std::uint32_t& faults) {
        const std::uint32_t values = (word & 0xFFFFFFU) ^ (0x303000U | mark);
        faults |= (values | (values + 0x76767FU)) & 0x808080U;
        return (values >> 8U & 0xFFU) * 10 + (values >> 16U);
    }

    HWY_INLINE cell_masks convert(const cells& column, T* values) {
        gather_cells<MayBeQuoted>(column, *this);
        per_cell<std::uint8_t> odd;
        per_cell<T> converted;
        for (std::size_t row = 0; row < tile_rows; ++row) {
            std::uint32_t faults = length[row] ^ (has_clock ? 19U : 10U);
            const std::uint32_t years =
                pair_after(year[row] << 8U, 0, faults) * 100 + pair_after(year[row] >> 16U << 8U, 0, faults);
            const std::uint32_t months = pair_after(month[row], '-', faults);
            const std::uint32_t days = pair_after(day[row], '-', faults);
            // The 29th of February is left to time_parser. Months alternate in length, with a step after July.
            const std::uint32_t longest = months == 2 ? 28 : 30 + ((months ^ months >> 3U) & 1U);
            faults |= (months - 1 >= 12 ? 1 : 0) | (days - 1 >= longest ? 1 : 0);
            converted[row] = days_since_epoch(years, months, days);
            if constexpr (has_clock) {
                const std::uint32_t hours = pair_after(hour[row], (hour[row] & 0xFFU) == 'T' ? 'T' : ' ', faults);
                const std::uint32_t minutes = pair_after(minute[row], ':', faults);
                const std::uint32_t seconds = pair_after(second[row], ':', faults);
                faults |= (hours > 23 ? 1 : 0) | (std::max(minutes, seconds) > 59 ? 1 : 0);
                converted[row] = (converted[row] * 86400 + (hours * 3600 + minutes * 60 + seconds)) * 1'000'000;
            }
            odd[row] = faults != 0 ? 1 : 0;
        }
        std::copy_n(converted.begin(), column.count, values);
        return {0, bits(odd)};
    }
};

template <class T, bool MayBeQuoted>
cell_masks convert_times(const cells& column, void* out) {
    auto* const values = static_cast<T*>(out);
    time_tile<T, MayBeQuoted> tile;
    return retry_cells<time_parser, MayBeQuoted>(column, tile.convert(column, values), values);
}
