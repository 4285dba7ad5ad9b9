// Converts a tile of ISO dates or times at once. Flagged cells go to time_parser. Included by kernels.cpp for each
// target.

/// Returns the value of the two digits in a word such as "-03-", which must start with `mark`.
HWY_INLINE std::uint32_t pair_after(std::uint32_t word, std::uint32_t mark, std::uint32_t& faults) {
    const std::uint32_t values = (word & 0xFFFFFFU) ^ (0x303000U | mark);
    faults |= (values | (values + 0x76767FU)) & 0x808080U;
    return (values >> 8U & 0xFFU) * 10 + (values >> 16U);
}

HWY_INLINE std::uint32_t year_in(std::uint32_t word, std::uint32_t& faults) {
    return pair_after(word << 8U, 0, faults) * 100 + pair_after(word >> 16U << 8U, 0, faults);
}

/// Returns 1 unless the day exists in every year. Months alternate in length, with a step after July.
HWY_INLINE std::uint32_t rare_day(std::uint32_t month, std::uint32_t day) {
    const std::uint32_t longest = month == 2 ? 28 : 30 + ((month ^ month >> 3U) & 1U);
    return (month - 1 >= 12 ? 1 : 0) | (day - 1 >= longest ? 1 : 0);
}

/// A tile gives microseconds. For a column of nanoseconds, this scales the values and flags any that are out of range.
template <class T>
HWY_INLINE cell_masks in_own_unit(const cells& column, cell_masks masks, T* values) {
    for (std::size_t row = 0; column.times->nanoseconds && row < column.count; ++row)
        masks.odd |= std::uint64_t{__builtin_mul_overflow(values[row], 1000, &values[row])} << row;
    return masks;
}

// Holds what may follow the seconds. The zone is found from the cell's end, and the fraction lies before the zone:
//     text        2024-03-01T12:30:45.678+05:30
//     fraction                        678+  05:3     digits past the fraction's length count as zeros
//     zone                               +05:  5:30
struct time_suffixes {
    per_cell<std::uint32_t> fraction_start, fraction_rest, zone_start, zone_end;

    HWY_INLINE void take(std::size_t row, const cell& at) {
        fraction_start[row] = bytes_at<std::uint32_t>(at.begin + 20);
        fraction_rest[row] = bytes_at<std::uint32_t>(at.begin + 24);
        zone_start[row] = bytes_at<std::uint32_t>(at.end - 6);
        zone_end[row] = bytes_at<std::uint32_t>(at.end - 4);
    }

    /// Returns the seconds by which the time is ahead of UTC. Takes the zone's bytes off `length`.
    HWY_INLINE std::int32_t offset(std::size_t row, std::uint32_t& length, std::uint32_t& faults) const {
        const std::uint32_t sign = zone_start[row] & 0xFFU;
        const std::uint32_t is_zulu = zone_end[row] >> 24U == 'Z' ? ~0U : 0;
        const std::uint32_t is_offset = ((sign == '+' ? ~0U : 0) | (sign == '-' ? ~0U : 0)) & ~is_zulu;
        std::uint32_t own_faults = 0;
        const std::uint32_t hours = pair_after(zone_start[row], sign, own_faults);
        const std::uint32_t minutes = pair_after(zone_end[row] >> 8U, ':', own_faults);
        faults |= (own_faults | (hours > 23 ? 1 : 0) | (minutes > 59 ? 1 : 0)) & is_offset;
        length -= (is_zulu & 1U) | (is_offset & 6U);
        const std::uint32_t seconds = (hours * 3600 + minutes * 60) & is_offset;
        return static_cast<std::int32_t>(sign == '-' ? 0 - seconds : seconds);
    }

    /// `length` excludes the zone, and `point` is the byte after the seconds.
    HWY_INLINE std::uint32_t microseconds(std::size_t row, std::uint32_t length, std::uint32_t point,
                                          std::uint32_t& faults) const {
        faults |= (length != 19 ? 1 : 0) & ((length - 21 >= 6 ? 1 : 0) | (point != '.' ? 1 : 0));
        std::uint32_t sum = 0;
        HWY_UNROLL(6)
        for (std::uint32_t at = 0; at < 6; ++at) {
            const std::uint32_t byte = (at < 4 ? fraction_start[row] : fraction_rest[row]) >> (8 * (at % 4)) & 0xFFU;
            const std::uint32_t digit = (byte ^ '0') & (length > 20 + at ? ~0U : 0);
            faults |= digit > 9 ? 1 : 0;
            sum = sum * 10 + digit;
        }
        return sum;
    }
};

/// Converts a tile of "YYYY-MM-DD" or "YYYY-MM-DD hh:mm:ss", perhaps with a Z, as words of four characters. The
/// compiler vectorises the loop over the words. T is std::int32_t for dates and std::int64_t for timestamps. With
/// `HasSuffixes` the kernel also takes a fraction of up to six digits, and an offset.
template <class T, bool MayBeQuoted, bool HasSuffixes = false>
struct time_tile {
    static constexpr bool has_clock = sizeof(T) == 8;
    per_cell<std::uint32_t> length, year, month, day, hour, minute, second;
    time_suffixes suffixes;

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
        if constexpr (HasSuffixes) suffixes.take(row, at);
    }

    HWY_INLINE cell_masks convert(const cells& column, T* values) {
        gather_cells<MayBeQuoted>(column, *this);
        per_cell<std::uint8_t> odd;
        per_cell<T> converted;
        const std::uint32_t refuses_local = column.times->takes_local ? 0 : 1;
        const std::uint32_t refuses_zones = column.times->takes_offsets ? 0 : 1;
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
                std::uint32_t without_zone = length[row];
                auto clock = static_cast<std::int32_t>(hours * 3600 + minutes * 60 + seconds);
                std::uint32_t fraction = 0;
                if constexpr (HasSuffixes) {
                    clock -= suffixes.offset(row, without_zone, faults);
                    fraction = suffixes.microseconds(row, without_zone, second[row] >> 24U, faults);
                } else {
                    without_zone -= second[row] >> 24U == 'Z' ? 1 : 0;
                    faults |= without_zone ^ 19U;
                }
                faults |= without_zone == length[row] ? refuses_local : refuses_zones;
                faults |= (hours > 23 ? 1 : 0) | (std::max(minutes, seconds) > 59 ? 1 : 0);
                converted[row] = (converted[row] * 86400 + clock) * 1'000'000 + fraction;
            }
            odd[row] = faults != 0 ? 1 : 0;
        }
        std::copy_n(converted.begin(), column.count, values);
        return {0, bits(odd)};
    }
};

/// Returns whether the first or the last cell has more than a Z after its seconds. This never decides a value.
template <bool MayBeQuoted>
HWY_INLINE bool shows_suffixes(const cells& column) {
    const cell first = cell_at<MayBeQuoted>(column.text, column.ends, column.rows[0]);
    const cell last = cell_at<MayBeQuoted>(column.text, column.ends, column.rows[column.count - 1]);
    return std::max(first.end - first.begin, last.end - last.begin) > 20;
}

template <class T, bool MayBeQuoted>
cell_masks convert_times(const cells& column, void* out) {
    auto* const values = static_cast<T*>(out);
    cell_masks masks{};
    if (sizeof(T) == 8 && shows_suffixes<MayBeQuoted>(column)) {
        time_tile<T, MayBeQuoted, sizeof(T) == 8> tile;
        masks = tile.convert(column, values);
    } else {
        time_tile<T, MayBeQuoted> tile;
        masks = tile.convert(column, values);
    }
    return retry_cells<time_parser, MayBeQuoted>(column, in_own_unit(column, masks, values), values);
}
