// Prints dates and times of the years 0 to 9999. The reference is print_value(), which takes the other years too.
// Included by kernels.cpp for each target.
//
// digits   2 0 2 4 0 1 3 1 0 0 0 6 4 5 0 9        one unfolding for the date and the clock
// out      2 0 2 4 - 0 1 - 3 1 T 0 6 : 4 5 : 0 9  two shuffles

constexpr std::int64_t first_day = days_since_epoch(0, 1, 1);
constexpr std::uint64_t day_count = days_since_epoch(9999, 12, 31) + 1 - first_day;
constexpr std::uint64_t seconds_a_day = 86'400;

/// Returns the number YYYYMMDD, given the days since the year 0 began. As in days_since_epoch(), years start in March
/// and 400 years early.
HWY_INLINE std::uint64_t date_number(std::uint64_t days) {
    constexpr std::uint32_t days_in_400_years = 146'097;
    const auto quarters = 4 * static_cast<std::uint32_t>(days + days_in_400_years - 60) + 3;
    const std::uint32_t century = quarters / days_in_400_years;
    const std::uint32_t quarters_in_century = quarters % days_in_400_years | 3U;
    const std::uint32_t day_of_year = quarters_in_century % 1461 / 4;
    const std::uint32_t months = (5 * day_of_year + 2) / 153;
    const std::uint32_t day = day_of_year - (months * 979 + 15) / 32 + 1;
    const std::uint32_t year = 100 * century + quarters_in_century / 1461 - 400;
    constexpr std::uint32_t into_next_year = 10'000 - 1200;
    return year * 10'000 + (months + 3) * 100 + day + (months >= 10 ? into_next_year : 0);
}

/// Returns the number HHMMSS, given the seconds since midnight.
HWY_INLINE std::uint64_t clock_number(std::uint64_t seconds) {
    const auto count = static_cast<std::uint32_t>(seconds);
    return count + count / 60 * 40 + count / 3600 * 4000;
}

/// Says, for each byte of the output, which digit goes there, and what is added to it.
struct digit_pattern {
    /// In `shape`, a lower-case hexadecimal digit picks the digit with that index. Any other character stands for
    /// itself.
    consteval explicit digit_pattern(std::string_view shape) {
        for (std::size_t at = 0; at < shape.size(); ++at) {
            const std::size_t digit = std::string_view{"0123456789abcdef"}.find(shape[at]);
            picks[at] = digit < 16 ? static_cast<char>(digit) : '\x80';
            marks[at] = digit < 16 ? '0' : shape[at];
        }
    }

    std::array<char, 16> picks{};
    std::array<char, 16> marks{};
};

constexpr digit_pattern date_pattern{"0123-45-67T"};
constexpr digit_pattern clock_pattern{"ab:cd:ef."};

HWY_INLINE void store(narrow digits, const digit_pattern& pattern, char* out) {
    const narrow placed = hn::TableLookupBytesOr0(digits, load(narrow_tag{}, pattern.picks.data()));
    store(hn::Or(placed, load(narrow_tag{}, pattern.marks.data())), out);
}

/// Holds the fractions of a group's seconds, which most columns do not have.
template <std::uint64_t TicksASecond>
class clock_fractions {
public:
    HWY_INLINE void set(std::size_t index, std::uint64_t ticks) {
        ticks_[index] = ticks;
        any_ |= ticks;
    }

    HWY_INLINE void unfold(std::size_t count) {
        if (any_ == 0) return;
        for (std::size_t index = 0; index < count; ++index) {
            const std::uint64_t nanoseconds = ticks_[index] * to_nanoseconds;
            group_.set(index, nanoseconds / 10, nanoseconds % 10 * (eight_digits / 10));
        }
        group_.unfold(count);
    }

    /// Stores the clock that `digits` end with, and then its fraction unless the fraction is zero. Returns the end.
    HWY_INLINE char* store_clock(narrow digits, std::size_t index, char* out) const {
        store(digits, clock_pattern, out);
        if (any_ == 0) return out + 8;
        store(as_characters(group_.digits(index)), out + 9);
        return out + (ticks_[index] == 0 ? 8 : to_nanoseconds == 1 ? 18 : 15);
    }

private:
    static constexpr std::uint64_t to_nanoseconds = 1'000'000'000 / TicksASecond;

    digit_group group_;
    for_group<std::uint64_t> ticks_;
    std::uint64_t any_ = 0;
};

HWY_INLINE void print_dates(data_type type, const std::int32_t* values, const print_target to) {
    digit_group group;
    std::uint32_t rare = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const auto days = static_cast<std::uint64_t>(values[index] - first_day);
        rare |= (days >= day_count ? 1U : 0U) << index;
        group.set(index, date_number(days), 0);
    }
    group.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const out = to.out + index * slot_bytes + 1;
        store(group.digits(index), date_pattern, out);
        to.cells[index] = to.cell(out, out + 10);
    }
    print_rare_cells(rare, type, values, to);
}

HWY_INLINE void print_clocks(data_type type, const std::int64_t* values, const print_target to) {
    constexpr std::uint64_t ticks_a_second = 1'000'000;
    digit_group group;
    clock_fractions<ticks_a_second> fractions;
    std::uint32_t rare = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const auto ticks = static_cast<std::uint64_t>(values[index]);
        rare |= (ticks >= seconds_a_day * ticks_a_second ? 1U : 0U) << index;
        group.set(index, 0, clock_number(ticks / ticks_a_second));
        fractions.set(index, ticks % ticks_a_second);
    }
    group.unfold(to.cells.size());
    fractions.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const out = to.out + index * slot_bytes + 1;
        to.cells[index] = to.cell(out, fractions.store_clock(group.digits(index), index, out));
    }
    print_rare_cells(rare, type, values, to);
}

template <std::int64_t TicksASecond>
HWY_INLINE void print_timestamps(data_type type, const std::int64_t* values, const print_target to) {
    digit_group group;
    clock_fractions<TicksASecond> fractions;
    std::uint32_t rare = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const std::int64_t rest = values[index] % TicksASecond;
        const std::int64_t borrowed = rest < 0 ? 1 : 0;
        const auto seconds = static_cast<std::uint64_t>(values[index] / TicksASecond - borrowed -
                                                        first_day * std::int64_t{seconds_a_day});
        rare |= (seconds >= day_count * seconds_a_day ? 1U : 0U) << index;
        group.set(index, date_number(seconds / seconds_a_day), clock_number(seconds % seconds_a_day));
        fractions.set(index, static_cast<std::uint64_t>(rest + borrowed * TicksASecond));
    }
    group.unfold(to.cells.size());
    fractions.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const out = to.out + index * slot_bytes + 1;
        store(group.digits(index), date_pattern, out);
        char* const end = fractions.store_clock(group.digits(index), index, out + 11);
        *end = 'Z';
        to.cells[index] = to.cell(out, end + (type.utc ? 1 : 0));
    }
    print_rare_cells(rare, type, values, to);
}
