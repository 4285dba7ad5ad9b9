// Parses one decimal number of up to 17 significant digits, or 19 before an exponent, correctly rounded. The reference
// is convert_value(). Included by kernels.cpp for each target.

/// Entry n is 10^n, for each n for which T holds the power exactly.
template <class T>
constexpr auto exact_powers = [] {
    std::array<T, std::is_same_v<T, double> ? 23 : 11> powers{1};
    for (std::size_t at = 1; at < powers.size(); ++at) powers[at] = powers[at - 1] * 10;
    return powers;
}();

// The decimal mark is closed up by a second load, one byte earlier:
//     here      ..,1234.567
//     earlier   ...,1234.56
//     joined    0000 1234567     the last `fraction` lanes from here, the rest from earlier
HWY_INLINE narrow join_digits(const char* end, std::ptrdiff_t fraction, std::ptrdiff_t digits) {
    const narrow kept = last_lanes(fraction);
    return hn::And(hn::Or(hn::And(kept, digits_before(end)), hn::AndNot(kept, digits_before(end - 1))),
                   last_lanes(digits));
}

/// Returns a bit for each byte of the cell that is not a digit. Bit 31 stands for the last byte. `length` is from 1 to
/// 32.
HWY_INLINE std::uint32_t marks_in(const char* end, std::ptrdiff_t length) {
    return (non_digits(digits_before(end)) << 16U | non_digits(digits_before(end - 16))) & (~0U << (32 - length));
}

template <class T>
struct float_parser {
    static constexpr std::ptrdiff_t exact_digits = std::numeric_limits<T>::digits10;

    static HWY_INLINE bool read(const char* begin, const char* end, const cells& column, T& value) {
        const bool negative = *begin == '-';
        begin += negative ? 1 : 0;
        return read_unsigned(begin, end, column.decimal, negative, value);
    }

private:
    static HWY_INLINE bool has_leading_zero(const char* begin, std::ptrdiff_t whole_digits) {
        return (*begin == '0' ? whole_digits : 0) > 1;
    }

    static HWY_INLINE T with_sign(T magnitude, bool negative) {
        using word = hwy::MakeUnsigned<T>;
        return std::bit_cast<T>(std::bit_cast<word>(magnitude) | word{negative} << (sizeof(T) * 8 - 1));
    }

    /// Takes "e5" or "E-123" off the end.
    static HWY_INLINE bool take_exponent(const char*& end, std::uint32_t marks, std::int64_t& exponent) {
        const std::ptrdiff_t digits = std::countl_zero(marks);
        if (static_cast<std::size_t>(digits - 1) >= 3) return false;
        exponent = (end[-1] - '0') + (digits > 1 ? end[-2] - '0' : 0) * 10 + (digits > 2 ? end[-3] - '0' : 0) * 100;
        end -= digits + 1;
        if (*end == '-') exponent = -exponent;
        end -= *end == '-' || *end == '+' ? 1 : 0;
        return (*end | 0x20) == 'e';
    }

    static HWY_INLINE bool read_unsigned(const char* begin, const char* end, char decimal, bool negative, T& value) {
        if (static_cast<std::size_t>(end - begin - 1) >= 32) return false;
        std::uint32_t marks = marks_in(end, end - begin);
        if (marks == 0 && end - begin > 15) return false; // The reference checks whether the number is exact.
        std::int64_t exponent = 0;
        const bool has_exponent = marks != 0 && end[-1 - std::countl_zero(marks)] != decimal;
        if (has_exponent) {
            const char* const whole_end = end;
            if (!take_exponent(end, marks, exponent) || end <= begin) return false;
            marks <<= whole_end - end;
            if (marks != 0 && end[-1 - std::countl_zero(marks)] != decimal) return false;
        }
        const std::ptrdiff_t after_mark = std::countl_zero(marks);
        const std::ptrdiff_t fraction = after_mark & 31;
        const std::ptrdiff_t digits = end - begin - (marks != 0 ? 1 : 0);
        if ((marks & (marks - 1)) != 0 || digits == 0 || has_leading_zero(begin, digits - fraction)) return false;
        std::uint64_t significand = fold_digits(join_digits(end, after_mark, digits));
        exponent -= fraction;
        constexpr auto reach = static_cast<std::int64_t>(exact_powers<T>.size());
        if (digits <= exact_digits && exponent > -reach && exponent < reach) {
            const T scaled = static_cast<T>(static_cast<std::int64_t>(significand)) *
                             exact_powers<T>[std::max<std::int64_t>(exponent, 0)];
            value = with_sign(scaled / exact_powers<T>[std::max<std::int64_t>(-exponent, 0)], negative);
            return true;
        }
        const std::uint64_t high = fold_digits(join_digits(end - 16, after_mark - 16, digits - 16));
        if (high >= (has_exponent ? 1000U : 10U)) return false; // The reference judges more than 17 digits.
        significand += high * ten_to_16;
        // This is the Eisel-Lemire step, which returns a negative power if it cannot decide.
        const fast_float::adjusted_mantissa rounded =
            fast_float::compute_float<fast_float::binary_format<T>>(exponent, significand);
        fast_float::to_float(false, rounded, value);
        const bool is_in_range = value != std::numeric_limits<T>::infinity() && (value != 0 || significand == 0);
        value = with_sign(value, negative);
        return rounded.power2 >= 0 && is_in_range;
    }
};
