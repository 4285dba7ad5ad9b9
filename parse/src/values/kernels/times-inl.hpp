// Parses one ISO date or time, at fixed positions, eight bytes a step. The reference is convert_value(). Included by
// kernels.cpp and by the JSON walker for each target.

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

    /// Takes "Z" or "+01:00" off the end, and returns whether the column accepts that offset, or its absence.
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
