#include "infer/cell_sieve.hpp"

#include "infer/policy.hpp"
#include "text/ascii.hpp"

#include <limits>
#include <utility>

namespace millrace::detail {
namespace {

constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

/// The cells that `kernel` leaves, and those whose time is `most` units or more from 1970.
template <std::signed_integral Count>
std::uint64_t left_or_distant(column_kernel& kernel, const cells& tile, std::int64_t most) {
    std::array<Count, tile_rows> times;
    std::uint64_t left = kernel(tile, times.data()).odd;
    for (std::size_t row = 0; row < tile.count; ++row)
        left |= std::uint64_t{times[row] >= most || times[row] <= -most} << row;
    return left;
}

} // namespace

cell_sieve::cell_sieve(const value_rule& rule, const column_terms& terms, bool is_thorough)
    : terms_{terms}, counts_digits_{is_thorough || (rule.inferred && rule.type.id != type_id::float64)},
      kernel_{rule, terms.syntax} {}

std::uint64_t cell_sieve::left_by_rule(const cells& tile) {
    std::array<value_slot, tile_rows> ignored;
    return kernel_(tile, ignored.data()).odd;
}

std::uint64_t cell_sieve::doubtful(const cells& tile, const evidence& facts) {
    // Whether a number fits a given type depends on its digits: a decimal(6,2) takes 1.250, and not 1.255.
    unpatterned_ = terms_.given ? left_by_rule(tile) : 0;
    if (terms_.given || facts.kinds != 0) return every_cell(tile);
    if (std::exchange(of_time_kernels_, facts) != facts) {
        time_kernels_.clear();
        for (const value_rule& rule : rules_of_times(facts, terms_))
            time_kernels_.emplace_back(rule.type, column_kernel{rule, terms_.syntax});
    }
    std::uint64_t left = time_kernels_.empty() ? every_cell(tile) : 0;
    // The first time that is outside the range of timestamp(ns) is evidence too.
    for (auto& [type, kernel] : time_kernels_) {
        const bool is_date = type.id == type_id::date;
        const std::int64_t unit = is_date ? 86'400'000'000'000 : type.nanoseconds ? 1 : 1000;
        const std::int64_t most = facts.has(evidence::past_nanoseconds) ? highest : highest / unit;
        left |= is_date ? left_or_distant<std::int32_t>(kernel, tile, most)
                        : left_or_distant<std::int64_t>(kernel, tile, most);
    }
    return left & every_cell(tile);
}

void cell_sieve::note(const cells& tile, std::size_t row, std::string_view text, const evidence& facts) {
    if ((unpatterned_ >> row & 1U) == 0 && is_decided_by_pattern(text, facts)) patterns_.add(tile.written(row));
}

bool cell_sieve::is_decided_by_pattern(std::string_view text, const evidence& facts) const noexcept {
    const auto digits = std::ranges::count_if(text, is_digit);
    if (digits == 0) return true;
    if (facts.days != 0 || terms_.syntax.means_no_value(text, terms_.given.has_value())) return false;
    // Only the digits tell 192.168.100.200, which may be an address, from 192.168.100.300.
    if (!facts.has(evidence::no_code) && std::ranges::count(text, '.') == 3) return false;

    constexpr std::ptrdiff_t digits_that_always_fit = 15;
    if (const std::size_t exponent = text.find_first_of("eEdD"); exponent != std::string_view::npos) {
        const bool is_in_range = std::ranges::count_if(text.substr(exponent), is_digit) <= 2;
        return is_in_range && !counts_digits_ && digits <= digits_that_always_fit;
    }
    if (digits <= digits_that_always_fit) return true;
    // A longer number may or may not fit an int64 or a double, which no longer matters once neither is a candidate.
    return (facts.kinds & (evidence::any_integer | evidence::any_real)) == 0 &&
           (facts.has(evidence::long_fraction) || text.find_first_of(".,") == std::string_view::npos);
}

} // namespace millrace::detail
