// Prints floats with the fewest digits that read back. The reference is print_value(), which also takes the
// sizes that are not covered here. Included by kernels.cpp for each target.
//
// A float is an integer c times a step 2^-n. Scale it by the power of ten that brings the step between 0.1 and 1.
// Up to n = 89 the scaled step is exact as a binary fraction of 64 bits, and so is c times it:
//
//     whole                    whole + 1
//       |-----(------x------)------|        (  ) is one step wide, and all in it reads back as x
//
// If an integer lies in the brackets, it is the only one, and no other number there has fewer digits. If not,
// one more digit is enough, since tenths are closer than a step: take the nearest. An end of the brackets is
// never an integer, being an odd multiple of half a step.

constexpr unsigned finest_step = 89;

struct scaled_step {
    std::uint64_t fraction;
    std::ptrdiff_t power_of_ten;
};

/// The entry for the step 2^-n has the index n - 1.
constexpr std::array<scaled_step, finest_step> scaled_steps = [] {
    std::array<scaled_step, finest_step> steps{};
    scaled_step step{std::uint64_t{1} << 63U, 0};
    for (scaled_step& each : steps) {
        each = step;
        step.fraction /= 2;
        if (step.fraction <= ~std::uint64_t{0} / 10) step = {step.fraction * 10, step.power_of_ten + 1};
    }
    return steps;
}();

/// Holds up to 17 digits, with zeros at either end.
struct float_digits {
    std::uint64_t sixteen;
    std::uint64_t last;
    std::ptrdiff_t whole; ///< The number of digits before the point.
};

/// Returns the shortest digits of the number `count * step`. The number must not be a power of two, whose brackets are
/// lopsided, unless it is exact.
HWY_INLINE float_digits shortest_digits(std::uint64_t count, scaled_step step) {
    __extension__ using product = unsigned __int128;
    const product scaled = product{count} * step.fraction;
    const auto whole = static_cast<std::uint64_t>(scaled >> 64U);
    const auto fraction = static_cast<std::uint64_t>(scaled);
    const std::uint64_t half_step = step.fraction / 2;
    const std::uint64_t upper_end = fraction + half_step; // The sum wraps round if it passes whole + 1.
    const product tenths = product{fraction} * 10;
    const auto digit = static_cast<std::uint64_t>(tenths >> 64U);
    // Ties go to even.
    const bool rounds_up = static_cast<std::uint64_t>(tenths) > (std::uint64_t{1} << 63U) - digit % 2;
    const std::uint64_t nearest = digit + (rounds_up ? 1 : 0);
    std::uint64_t needs_digit = 0 - std::uint64_t{upper_end >= step.fraction};
    std::uint64_t passes_whole = std::uint64_t{upper_end < half_step};
    asm("" : "+r"(needs_digit), "+r"(passes_whole)); // g++ would branch on these, and they change at random.
    return {whole + passes_whole, nearest & needs_digit, 16 - step.power_of_ten};
}

/// `digits` are the number's first sixteen digits, and `shown` has a bit for each of the 17 that must be printed. `out`
/// must have room in front.
HWY_INLINE printed_cell place_float(const float_digits number, narrow digits, std::uint32_t shown, bool negative,
                                    char* out, const print_target& to) {
    const std::ptrdiff_t first = std::countr_zero(shown);
    const std::ptrdiff_t past_last = 32 - std::countl_zero(shown);
    const std::ptrdiff_t exponent = number.whole - first - 1;
    out[17] = static_cast<char>('0' + number.last);
    if (HWY_UNLIKELY(exponent < -4)) {
        store_with_point(digits, first + 1, out);
        char* const end = out + (past_last == first + 1 ? past_last : past_last + 1);
        const std::array suffix{'e', '-', static_cast<char>('0' - exponent / 10),
                                static_cast<char>('0' - exponent % 10)};
        std::memcpy(end, suffix.data(), suffix.size());
        return to.cell(put_sign(out + first, negative), end + suffix.size());
    }
    std::memset(out - 8, '0', 8);
    store_with_point(digits, number.whole, out);
    char* const begin = out + std::min(first, number.whole - 1);
    return to.cell(put_sign(begin, negative), out + 1 + std::max(past_last, number.whole + 1));
}

template <std::floating_point T>
HWY_INLINE bool print_floats(data_type type, const T* values, const print_target to) {
    using word = hwy::MakeUnsigned<T>;
    constexpr unsigned stored_bits = std::numeric_limits<T>::digits - 1;
    constexpr word implied_bit = word{1} << stored_bits;
    constexpr word sign_bit = word{1} << (8 * sizeof(T) - 1);
    constexpr word exponent_of_half_steps = std::numeric_limits<T>::max_exponent - 2 + stored_bits;
    digit_group group;
    for_group<float_digits> numbers;
    for_group<std::uint32_t> shown;
    std::uint32_t rare = 0;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        const word magnitude = std::bit_cast<word>(values[index]) & ~sign_bit;
        const word stored = magnitude & (implied_bit - 1);
        const word step = exponent_of_half_steps - (magnitude >> stored_bits);
        float_digits number{0, 0, 16};
        // A power of two is exact if scaling leaves it no fraction.
        if (HWY_UNLIKELY(step >= finest_step || (stored == 0 && scaled_steps[step].fraction << stored_bits != 0))) {
            rare |= (magnitude != 0 ? 1U : 0U) << index;
            shown[index] = 1U << 15U; // This digit is the whole part of "0.0".
        } else {
            number = shortest_digits(stored | implied_bit, scaled_steps[step]);
            if constexpr (sizeof(T) == 4) // A float32's digits fit in sixteen, so the seventeenth is zero.
                number = {(number.sixteen * 10 + number.last) * (eight_digits / 10), 0, number.whole - 8};
            shown[index] = number.last != 0 ? 1U << 16U : 0;
        }
        numbers[index] = number;
        group.set(index, number.sixteen);
    }
    group.unfold(to.cells.size());
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        to.cells[index] = place_float(numbers[index], group.digits(index), group.significant(index) | shown[index],
                                      (std::bit_cast<word>(values[index]) & sign_bit) != 0,
                                      to.out + index * slot_bytes + digits_at, to);
    }
    return print_rare_cells(rare, type, values, to);
}
