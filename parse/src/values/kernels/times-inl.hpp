// ISO dates and times at fixed positions, eight bytes a step. The reference is convert_value().
// Included by kernels.cpp for each target.

// text      2024-03-
// pattern   0000-00-     xor leaves digit values, and zero for the right punctuation; ? is any byte
// pairs     20.24..03    each byte becomes ten times itself plus its neighbour
class digit_pairs {
public:
    HWY_INLINE digit_pairs(const char* text, std::string_view pattern, std::uint64_t& faults) {
        std::uint64_t expected = 0;
        std::uint64_t headroom = 0;
        std::uint64_t checked = 0;
        HWY_UNROLL(8)
        for (std::size_t at = 0; at < 8; ++at) {
            if (pattern[at] == '?') continue;
            checked |= std::uint64_t{0x80} << (8 * at);
            expected |= static_cast<std::uint64_t>(pattern[at]) << (8 * at);
            headroom |= std::uint64_t{pattern[at] == '0' ? 0x76U : 0x7FU} << (8 * at);
        }
        std::memcpy(&pairs_, text, sizeof pairs_);
        pairs_ ^= expected;
        faults |= (pairs_ | (pairs_ + headroom)) & checked;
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

    static HWY_INLINE bool read(const char* begin, const char* end, const cells& /*column*/, std::int32_t& days) {
        return end - begin == 10 && read_day(begin, days);
    }

    /// Takes "Z" or "+01:00" off the end, and says whether the column takes what it found.
    static HWY_INLINE bool take_offset(const char*& end, const time_layout& layout, std::int64_t& seconds) {
        if (end[-1] == 'Z') {
            --end;
            return layout.takes_offsets;
        }
        if (end[-6] != '+' && end[-6] != '-') return layout.takes_local;
        end -= 6;
        std::uint64_t faults = 0;
        const digit_pairs offset{end + 1, "00:00???", faults};
        seconds = std::int64_t{offset[0] * 60 + offset[3]} * (*end == '-' ? -60 : 60);
        return layout.takes_offsets && faults == 0 && offset[0] < 24 && offset[3] < 60;
    }

    static HWY_INLINE bool read(const char* begin, const char* end, const cells& column, std::int64_t& value) {
        constexpr std::array<std::int64_t, 10> tens{1,       10,        100,        1000,        10'000,
                                                    100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};
        const std::ptrdiff_t places = column.times->nanoseconds ? 9 : 6;
        std::int64_t offset = 0;
        if (!take_offset(end, *column.times, offset)) return false;
        std::int64_t fraction = 0;
        if (const std::ptrdiff_t digits = end - begin - 20; digits != -1) {
            if (digits < 1 || digits > places || begin[19] != '.') return false;
            const narrow values = hn::And(digits_before(end), last_lanes(digits));
            if (non_digits(values) != 0) return false;
            fraction = static_cast<std::int64_t>(fold_digits(values)) * tens[places - digits];
        }
        std::uint64_t faults = 0;
        const digit_pairs clock{begin + 11, "00:00:00", faults};
        std::int32_t days = 0;
        if (faults != 0 || (begin[10] != ' ' && begin[10] != 'T') || clock[0] > 23 || clock[3] > 59 || clock[6] > 59 ||
            !read_day(begin, days))
            return false;
        const std::int64_t seconds = std::int64_t{days} * 86400 + (clock[0] * 3600 + clock[3] * 60 + clock[6]) - offset;
        return !__builtin_mul_overflow(seconds, tens[places], &value) &&
               !__builtin_add_overflow(value, fraction, &value);
    }
};

/// The two digits of a word such as "-03-", which must start with `mark`.
HWY_INLINE std::uint32_t pair_after(std::uint32_t word, std::uint32_t mark, std::uint32_t& faults) {
    const std::uint32_t values = (word & 0xFFFFFFU) ^ (0x303000U | mark);
    faults |= (values | (values + 0x76767FU)) & 0x808080U;
    return (values >> 8U & 0xFFU) * 10 + (values >> 16U);
}

HWY_INLINE std::uint32_t year_in(std::uint32_t word, std::uint32_t& faults) {
    return pair_after(word << 8U, 0, faults) * 100 + pair_after(word >> 16U << 8U, 0, faults);
}

/// One unless the day is in every year. Months alternate in length, with a step after July.
HWY_INLINE std::uint32_t rare_day(std::uint32_t month, std::uint32_t day) {
    const std::uint32_t longest = month == 2 ? 28 : 30 + ((month ^ month >> 3U) & 1U);
    return (month - 1 >= 12 ? 1 : 0) | (day - 1 >= longest ? 1 : 0);
}

/// A tile gives microseconds. For a column of nanoseconds, this scales them and flags those out of range.
template <class T>
HWY_INLINE cell_masks in_own_unit(const cells& column, cell_masks masks, T* values) {
    for (std::size_t row = 0; column.times->nanoseconds && row < column.count; ++row)
        masks.odd |= std::uint64_t{__builtin_mul_overflow(values[row], 1000, &values[row])} << row;
    return masks;
}

/// A tile of "YYYY-MM-DD" or "YYYY-MM-DD hh:mm:ss", perhaps with a Z, as words of four characters. The compiler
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

    HWY_INLINE cell_masks convert(const cells& column, T* values) {
        gather_cells<MayBeQuoted>(column, *this);
        per_cell<std::uint8_t> odd;
        per_cell<T> converted;
        const std::uint32_t local_length = column.times->takes_local ? 19 : 1U << 31U;
        const std::uint32_t zulu_length = column.times->takes_offsets ? 20 : 1U << 31U;
        for (std::size_t row = 0; row < tile_rows; ++row) {
            std::uint32_t faults = has_clock ? 0 : length[row] ^ 10U;
            const std::uint32_t years = year_in(year[row], faults);
            const std::uint32_t months = pair_after(month[row], '-', faults);
            const std::uint32_t days = pair_after(day[row], '-', faults);
            faults |= rare_day(months, days);
            converted[row] = days_since_epoch(years, months, days);
            if constexpr (has_clock) {
                const std::uint32_t hours = pair_after(hour[row], (hour[row] & 0xFFU) == 'T' ? 'T' : ' ', faults);
                const std::uint32_t minutes = pair_after(minute[row], ':', faults);
                const std::uint32_t seconds = pair_after(second[row], ':', faults);
                faults |= length[row] ^ (second[row] >> 24U == 'Z' ? zulu_length : local_length);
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
    return retry_cells<time_parser, MayBeQuoted>(column, in_own_unit(column, tile.convert(column, values), values),
                                                 values);
}
