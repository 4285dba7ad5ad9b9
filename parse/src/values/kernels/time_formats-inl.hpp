// Converts dates and times in a given format, a tile at once. The reference is parse_time(). Included by kernels.cpp
// for each target.
//
// The format is followed one step at a time for all the cells, each of which has a cursor of its own:
//     format    %d/       %m/       %Y
//     words     "3/12"    "12/2"    "2024"      the four bytes at the cursor
//               "14/2"    "2/20"    "2024"
//     moves     2, 3      3, 2      4, 4
// Only the loop that fetches the words is scalar. The compiler vectorises the loops that are written plainly.

template <bool MayBeQuoted>
class formatted_tile {
public:
    HWY_INLINE void operator()(std::size_t pair, std::size_t parity, const cell& at) {
        const std::size_t row = 2 * pair + parity;
        cursor_[row] = static_cast<std::uint32_t>(at.begin - text_);
        end_[row] = static_cast<std::uint32_t>(at.end - text_);
        empty_[row] = at.empty ? 1 : 0;
    }

    /// T is std::int32_t for days and std::int64_t for microseconds.
    template <class T>
    HWY_INLINE cell_masks convert(const cells& column, T* values) {
        text_ = column.text;
        fewest_digits_ = column.times->fewest_digits;
        gather_cells<MayBeQuoted>(column, *this);
        faults_.fill(0);
        year_.fill(1970);
        month_.fill(1);
        day_.fill(1);
        weekday_.fill(0);
        if constexpr (sizeof(T) == 8) hour_ = minute_ = second_ = afternoon_ = microsecond_ = offset_ = faults_;
        for (const time_step step : std::span{column.times->steps}.first(column.times->step_count)) follow(step);

        per_cell<std::uint8_t> odd;
        per_cell<T> converted;
        for (std::size_t row = 0; row < tile_rows; ++row) {
            const std::int32_t days = days_since_epoch(year_[row], month_[row], day_[row]);
            const std::uint32_t wrong_weekday = (weekday_[row] ^ weekday_of(days)) & (weekday_[row] != 0 ? ~0U : 0);
            const std::uint32_t faults =
                faults_[row] | (cursor_[row] ^ end_[row]) | rare_day(month_[row], day_[row]) | wrong_weekday;
            T value = days;
            if constexpr (sizeof(T) == 8) {
                const std::uint32_t clock = (hour_[row] + afternoon_[row]) * 3600 + minute_[row] * 60 + second_[row];
                value =
                    (value * 86400 + static_cast<std::int32_t>(clock - offset_[row])) * 1'000'000 + microsecond_[row];
            }
            converted[row] = value & (faults != 0 ? 0 : -1);
            odd[row] = faults != 0 ? 1 : 0;
        }
        std::copy_n(converted.begin(), column.count, values);
        const std::uint64_t empty = bits(empty_);
        return {empty, bits(odd) & ~empty & every_cell(column)};
    }

private:
    using numbers = per_cell<std::uint32_t>;

    HWY_INLINE void follow(time_step step) {
        fetch_words(text_, cursor_, tile_rows, word_);
        mark_ = static_cast<std::uint8_t>(step.mark);
        switch (step.part) {
        case time_part::none: return only_mark();
        case time_part::year: return four_digits();
        case time_part::short_year: return short_year();
        case time_part::month: return up_to_two_digits(month_, fewest_digits_, 12);
        case time_part::month_name: return name_among(month_names, month_);
        case time_part::weekday: return name_among(weekday_names, weekday_);
        case time_part::day: return up_to_two_digits(day_, fewest_digits_, 31);
        case time_part::hour: return up_to_two_digits(hour_, fewest_digits_, 23);
        case time_part::twelve_hour: return twelve_hour();
        case time_part::minute: return up_to_two_digits(minute_, 2, 59);
        case time_part::second: return up_to_two_digits(second_, 2, 59);
        case time_part::half_day: return half_day();
        case time_part::milliseconds: return milliseconds();
        case time_part::microseconds: return microseconds();
        case time_part::offset_hours: return offset_hours();
        case time_part::offset_minutes: return offset_minutes();
        }
    }

    /// Steps over a part of `size` bytes, and over the mark, which must be the low byte of `after`.
    HWY_INLINE void pass(std::size_t row, std::uint32_t size, std::uint32_t after, std::uint32_t faults) {
        const std::uint32_t marks = mark_ != 0 ? 1 : 0;
        faults_[row] |= faults | ((after ^ mark_) & marks * 0xFFU);
        cursor_[row] += size + marks;
    }

    HWY_INLINE void only_mark() {
        for (std::size_t row = 0; row < tile_rows; ++row) pass(row, 0, word_[row], 0);
    }

    HWY_INLINE void up_to_two_digits(numbers& into, std::uint32_t fewest, std::uint32_t highest) {
        const int_tag tag;
        const ints marks = each_int(mark_ != 0 ? 1 : 0);
        const ints mark_bits = each_int(mark_ != 0 ? 0xFF : 0);
        const ints mark = each_int(mark_);
        for (std::size_t row = 0; row < tile_rows; row += int_lanes) {
            const ints word = hn::Load(tag, &word_[row]);
            const ints first = digit_at<0>(word);
            const ints second = digit_at<1>(word);
            const auto is_pair = hn::Eq(excess_over(9, second), hn::Zero(tag));
            const ints value = hn::IfThenElse(is_pair, join_two_digits(first, second), first);
            const ints after = hn::IfThenElse(is_pair, hn::ShiftRight<16>(word), hn::ShiftRight<8>(word));
            const ints size = hn::Sub(each_int(1), hn::VecFromMask(tag, is_pair));
            const ints bad_number = hn::Or(hn::Or(excess_over(9, first), excess_over(highest, value)),
                                           hn::IfThenZeroElse(is_pair, each_int(fewest - 1)));
            const ints faults = hn::Or(bad_number, hn::And(hn::Xor(after, mark), mark_bits));
            hn::Store(value, tag, &into[row]);
            hn::Store(hn::Or(hn::Load(tag, &faults_[row]), faults), tag, &faults_[row]);
            hn::Store(hn::Add(hn::Load(tag, &cursor_[row]), hn::Add(size, marks)), tag, &cursor_[row]);
        }
    }

    HWY_INLINE void four_digits() {
        for (std::size_t row = 0; row < tile_rows; ++row) {
            std::uint32_t faults = 0;
            year_[row] = year_in(word_[row], faults);
            pass(row, 4, 0, faults);
        }
    }

    HWY_INLINE void short_year() {
        up_to_two_digits(year_, 2, 99);
        for (std::uint32_t& year : year_) year += year < 69 ? 2000 : 1900;
    }

    HWY_INLINE void twelve_hour() {
        up_to_two_digits(hour_, fewest_digits_, 12);
        for (std::size_t row = 0; row < tile_rows; ++row) {
            faults_[row] |= hour_[row] == 0 ? 1 : 0;
            hour_[row] = hour_[row] == 12 ? 0 : hour_[row];
        }
    }

    /// Matches only the first three letters of a name. A full name then fails at the mark.
    HWY_INLINE void name_among(std::span<const std::string_view> names, numbers& into) {
        into.fill(0);
        for (std::uint32_t number = 1; number <= names.size(); ++number) {
            const auto name = bytes_at<std::uint32_t>(names[number - 1].data()) & 0xFFFFFFU;
            for (std::size_t row = 0; row < tile_rows; ++row)
                into[row] |= ((word_[row] & 0xFFFFFFU) | 0x202020U) == name ? number : 0;
        }
        for (std::size_t row = 0; row < tile_rows; ++row) pass(row, 3, word_[row] >> 24U, into[row] == 0 ? 1 : 0);
    }

    HWY_INLINE void half_day() {
        for (std::size_t row = 0; row < tile_rows; ++row) {
            const std::uint32_t letters = (word_[row] & 0xFFFFU) | 0x2020U;
            afternoon_[row] = letters == ('p' | 'm' << 8U) ? 12 : 0;
            pass(row, 2, word_[row] >> 16U, (letters != ('a' | 'm' << 8U) ? 1 : 0) & (afternoon_[row] == 0 ? 1 : 0));
        }
    }

    static HWY_INLINE std::uint32_t three_digits(std::uint32_t word, std::uint32_t& faults) {
        const std::uint32_t last = (word >> 16U & 0xFFU) ^ '0';
        faults |= last > 9 ? 1 : 0;
        return pair_after(word << 8U, 0, faults) * 10 + last;
    }

    HWY_INLINE void milliseconds() {
        for (std::size_t row = 0; row < tile_rows; ++row) {
            std::uint32_t faults = 0;
            microsecond_[row] = three_digits(word_[row], faults) * 1000;
            pass(row, 3, 0, faults);
        }
    }

    HWY_INLINE void microseconds() {
        for (std::size_t row = 0; row < tile_rows; ++row) {
            std::uint32_t not_digits = 0;
            const std::uint32_t value = three_digits(word_[row], not_digits);
            const std::uint32_t are_digits = not_digits == 0 ? ~0U : 0;
            microsecond_[row] += value & are_digits;
            pass(row, 3 & are_digits, (word_[row] >> 24U & are_digits) | (word_[row] & ~are_digits), 0);
        }
    }

    HWY_INLINE void offset_hours() {
        for (std::size_t row = 0; row < tile_rows; ++row) {
            const std::uint32_t is_west = (word_[row] & 0xFFU) == '-' ? 1 : 0;
            std::uint32_t faults = 0;
            const std::uint32_t hours = pair_after(word_[row], is_west != 0 ? '-' : '+', faults);
            west_[row] = 0 - is_west;
            offset_[row] = hours * 3600;
            pass(row, word_[row] >> 24U == ':' ? 4 : 3, 0, faults | (hours > 23 ? 1 : 0));
        }
    }

    HWY_INLINE void offset_minutes() {
        numbers minutes;
        up_to_two_digits(minutes, 2, 59);
        for (std::size_t row = 0; row < tile_rows; ++row)
            offset_[row] = ((offset_[row] + minutes[row] * 60) ^ west_[row]) - west_[row];
    }

    numbers cursor_, end_, word_, faults_;
    numbers weekday_; ///< Monday is 1. Zero if the format has no weekday.
    numbers year_, month_, day_, hour_, minute_, second_, afternoon_, microsecond_;
    numbers offset_; ///< The seconds ahead of UTC, in two's complement.
    numbers west_;   ///< All ones for a negative offset.
    per_cell<std::uint8_t> empty_;
    const char* text_;
    std::uint32_t mark_, fewest_digits_;
};

template <class T, bool MayBeQuoted>
cell_masks convert_formatted_times(const cells& column, void* out) {
    formatted_tile<MayBeQuoted> tile;
    return in_own_unit(column, tile.convert(column, static_cast<T*>(out)), static_cast<T*>(out));
}
