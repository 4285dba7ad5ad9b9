#pragma once

#include "values/values.hpp"

#include <array>

namespace millrace::detail {

/// The marks of the number candidates. The first entry stands for the marks that the options name.
inline constexpr std::array<std::pair<char, std::string_view>, 9> candidate_marks{
    {{'\0', ""}, {'.', ""}, {'.', ","}, {'.', " "}, {'.', "'"}, {',', ""}, {',', "."}, {',', " "}, {',', "'"}}};

/// What some values show of their column. A sample, a block, a file and a table each yield evidence, and the default
/// stands for no values. Evidence holds no decision: resolve() decides.
struct evidence {
    /// The bits of `kinds`. Each entry of candidate_marks has its own copy of the first three bits, shifted by three
    /// times its index.
    enum kind : std::uint32_t {
        integer = 1U << 0U,
        real = 1U << 1U,
        exact = 1U << 2U, ///< A decimal.
        number = integer | real | exact,
        any_integer = 0111111111, ///< In octal, which has one digit for each entry.
        any_real = 0222222222,
        any_number = (1U << 27U) - 1,
        boolean = 1U << 27U,
        json_string = 1U << 28U,
        list = 1U << 29U,
        structure = 1U << 30U,
    };

    /// The bits of `days`. Each of common_day_formats() has one bit, starting at first_common_day.
    // NOLINTNEXTLINE(performance-enum-size): the bits that follow have no names, and fill the word
    enum day : std::uint64_t { iso_day = 1, given_day = 2, first_common_day = 4 };

    /// The bits of `seen`.
    enum flag : std::uint32_t {
        value = 1U << 0U,
        json = 1U << 1U, ///< The values are JSON, so the fallback type is json.

        digit = 1U << 2U,           ///< A number other than inf and nan.
        negative = 1U << 3U,        ///< -5
        long_plus = 1U << 4U,       ///< +4400000001, which may be a phone number.
        bare_exponent = 1U << 5U,   ///< 4410E2, which may be a code.
        signed_exponent = 1U << 6U, ///< 1e-5
        long_fraction = 1U << 7U,   ///< A decimal mark among more digits than a double holds.
        mark = 1U << 8U,            ///< A point or a comma.
        amount = 1U << 9U,          ///< Marks that no list of codes and no version has.
        no_code = 1U << 10U,        ///< A number that is not shaped like 612 345 678 or an IP address.
        semicolons = 1U << 11U,     ///< A number between semicolons.
        other_delimiter = 1U << 12U,
        point_shown = 1U << 13U, ///< An unselected column of the file has a decimal point.
        number_flags = (1U << 14U) - digit,

        clock = 1U << 14U,
        offset = 1U << 15U,
        local = 1U << 16U,            ///< A time without an offset.
        nanoseconds = 1U << 17U,      ///< A time that is finer than a microsecond.
        past_nanoseconds = 1U << 18U, ///< A time that is outside the range of timestamp(ns).
        likely_year = 1U << 19U,      ///< A year that no version or part number has.
        time_flags = (1U << 20U) - clock,
    };

    /// The most digits on each side of the decimal mark.
    struct digit_counts {
        std::uint8_t whole = 0;
        std::uint8_t fraction = 0;

        bool operator==(const digit_counts&) const = default;
    };

    // These are the candidates that fit every value so far.
    std::uint64_t days = ~std::uint64_t{0};
    std::uint32_t kinds = ~std::uint32_t{0};

    std::uint32_t seen = 0;
    std::uint32_t currencies = 0;         ///< The currencies that were seen, as bits from currency_of().
    std::uint32_t widest_object = 0;      ///< The most keys that one JSON object has.
    std::array<digit_counts, 3> digits{}; ///< See digits_with().
    std::array<char, 26> clock_letters{}; ///< See clock_format().

    [[nodiscard]] bool has(std::uint32_t any_flag) const noexcept { return (seen & any_flag) != 0; }
    [[nodiscard]] bool has_candidates() const noexcept { return kinds != 0 || days != 0; }

    /// Which of integer, real and exact are left with entry number `marks` of candidate_marks.
    [[nodiscard]] std::uint32_t numbers_with(std::size_t marks) const noexcept { return kinds >> (3 * marks) & number; }

    /// The first entry of candidate_marks has counts of its own. The other entries share one set of counts for each
    /// decimal mark.
    [[nodiscard]] digit_counts& digits_with(std::size_t marks) noexcept { return digits[(marks + 3) / 4]; }
    [[nodiscard]] digit_counts digits_with(std::size_t marks) const noexcept { return digits[(marks + 3) / 4]; }

    /// What follows the day in the common formats, such as " %H:%M". This is the longest time format that any value
    /// has.
    [[nodiscard]] std::string_view clock_format() const noexcept { return clock_letters.data(); }
    void set_clock_format(std::string_view format) noexcept;

    bool operator==(const evidence&) const = default;
};

/// Returns the evidence of both sets of values together. Merging is associative, commutative and idempotent.
[[nodiscard]] evidence merge(evidence one, const evidence& other) noexcept;

/// Returns the evidence of a value that fits no candidate.
[[nodiscard]] constexpr evidence evidence_of_text() noexcept {
    return {.days = 0, .kinds = 0, .seen = evidence::value};
}

/// What the options and the format say of one column.
struct column_terms {
    const value_syntax& syntax;
    std::optional<data_type> given = std::nullopt; ///< A given type leaves only the candidates of that type.
    std::string_view time_format = {};             ///< A format for this column rules out every other format.
    bool between_semicolons = false;
    bool point_is_shown = false; ///< Some column of the table has a point that can only be a decimal point.
};

} // namespace millrace::detail
