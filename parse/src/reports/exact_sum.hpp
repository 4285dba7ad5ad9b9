#pragma once

#include <millrace/parse/table/schema.hpp>

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace millrace::detail {

/// A sum without rounding, so it does not depend on the order of the additions.
/// One object takes either integers and decimals, or floats.
class exact_sum {
public:
    /// Call this before adding values. A table may have a million columns, and only floats need all the bins.
    void make_room(bool for_floats) { bins_.resize((for_floats ? 2048 : 128) / bin_bits); }

    void add(std::int64_t value) noexcept { bins_[0] += value; }
    void add(std::uint64_t value) noexcept { bins_[0] += value; }

    void add(decimal value) noexcept {
        bins_[0] += value.low;
        bins_[64 / bin_bits] += value.high;
    }

    /// A finite double is a 53-bit integer times a power of two, counted here from 2^-1074.
    void add(double value) noexcept {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        const auto exponent = static_cast<unsigned>(bits >> 52U) & 0x7FFU;
        if (exponent == 0x7FF) [[unlikely]] {
            not_finite_ += value;
            return;
        }
        const unsigned normal = exponent != 0 ? 1 : 0;
        const auto magnitude =
            static_cast<std::int64_t>((bits & ((std::uint64_t{1} << 52U) - 1)) | std::uint64_t{normal} << 52U);
        const unsigned power = exponent - normal;
        const std::int64_t sign = std::bit_cast<std::int64_t>(bits) >> 63U;
        bins_[power / bin_bits] += wide{(magnitude ^ sign) - sign} * (std::int64_t{1} << (power % bin_bits));
    }

    void add(const exact_sum& other);

    /// Returns a sum of integers or decimals, with `scale` digits after the point.
    [[nodiscard]] std::string as_digits(unsigned scale) const;
    /// Returns a sum of floats, correctly rounded.
    [[nodiscard]] double as_double() const;

private:
    __extension__ using wide = __int128;
    /// A bin takes 85 bits at once, which leaves room for 2^42 additions.
    static constexpr unsigned bin_bits = 32;

    [[nodiscard]] auto total() const;

    std::vector<wide> bins_;
    double not_finite_ = 0;
};

} // namespace millrace::detail
