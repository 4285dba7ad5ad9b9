#include "reports/exact_sum.hpp"

#include <cmath>

#include <boost/multiprecision/cpp_int.hpp>

namespace millrace::detail {

using big_integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

auto exact_sum::total() const {
    big_integer sum;
    for (auto bin = bins_.rbegin(); bin != bins_.rend(); ++bin) {
        sum = sum * (std::uint64_t{1} << bin_bits) +
              big_integer{static_cast<std::int64_t>(*bin >> 64U)} * (big_integer{1} << 64U) +
              static_cast<std::uint64_t>(*bin);
    }
    return sum;
}

void exact_sum::add(const exact_sum& other) {
    bins_.resize(std::max(bins_.size(), other.bins_.size()));
    for (std::size_t bin = 0; bin < other.bins_.size(); ++bin) bins_[bin] += other.bins_[bin];
    not_finite_ += other.not_finite_;
}

std::string exact_sum::as_digits(unsigned scale) const {
    const big_integer sum = total();
    std::string digits = abs(sum).str();
    if (digits.size() <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
    if (scale != 0) digits.insert(digits.size() - scale, 1, '.');
    return sum < 0 ? '-' + digits : digits;
}

double exact_sum::as_double() const {
    if (!std::isfinite(not_finite_)) return not_finite_;
    const big_integer sum = total();
    if (sum == 0) return 0;
    // Keep 64 bits, the last of them set if anything below was. Converting those then rounds correctly.
    const big_integer magnitude = abs(sum);
    const std::size_t dropped = std::max<std::size_t>(msb(magnitude), 63) - 63;
    const std::uint64_t leading =
        static_cast<std::uint64_t>(magnitude >> dropped) | (lsb(magnitude) < dropped ? 1U : 0U);
    return std::ldexp(static_cast<double>(leading), static_cast<int>(dropped) - 1074) * (sum < 0 ? -1 : 1);
}

} // namespace millrace::detail
