#include "infer/cell_sieve.hpp"

#include "infer/policy.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

std::uint64_t left_by(column_kernel& kernel, const cells& tile) {
    std::array<value_slot, tile_rows> ignored;
    return kernel(tile, ignored.data()).odd;
}

} // namespace

cell_sieve::cell_sieve(const value_rule& rule, const column_terms& terms, bool counts_digits)
    : terms_{terms}, counts_digits_{counts_digits}, kernel_{rule, terms.syntax, true} {}

std::uint64_t cell_sieve::left_by_rule(const cells& tile) { return left_by(kernel_, tile); }

std::uint64_t cell_sieve::doubtful(const cells& tile, const evidence& facts) {
    // Whether a number fits a given type depends on its digits: a decimal(6,2) takes 1.250, and not 1.255.
    unpatterned_ = terms_.given ? left_by_rule(tile) : 0;
    if (terms_.given || facts.kinds != 0) return every_cell(tile);
    if (std::exchange(of_time_kernels_, facts) != facts) {
        time_kernels_.clear();
        for (const value_rule& rule : rules_of_times(facts, terms_))
            time_kernels_.emplace_back(rule, terms_.syntax, true);
    }
    std::uint64_t left = time_kernels_.empty() ? every_cell(tile) : 0;
    for (column_kernel& kernel : time_kernels_) left |= left_by(kernel, tile);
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
    constexpr std::uint32_t every_integer_and_real = 0333333333;
    return (facts.kinds & every_integer_and_real) == 0 &&
           (facts.has(evidence::long_fraction) || text.find_first_of(".,") == std::string_view::npos);
}

} // namespace millrace::detail
