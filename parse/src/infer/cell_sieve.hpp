#pragma once

#include "infer/digit_patterns.hpp"
#include "infer/evidence.hpp"
#include "values/kernels/column_kernel.hpp"

namespace millrace::detail {

/// Finds the cells of a column that could add to its evidence. Observing a cell takes as long as converting fifty, and
/// some columns stay in doubt to their last row: 1.250 may always be 1250, and 01/02/2024 the second of January.
///
/// A number is passed over if one of the same pattern has been observed, and a time if the kernel of each format that
/// is left takes it.
class cell_sieve {
public:
    /// `terms` must outlive the sieve. If `is_thorough`, even a column of floats gets exact counts of its digits.
    cell_sieve(const value_rule& rule, const column_terms& terms, bool is_thorough);

    /// The cells of a tile that the kernel of the column's rule leaves.
    std::uint64_t left_by_rule(const cells& tile);

    /// The cells of a tile that may add to `facts`, although they may fit the rule. Ask is_known() of each in its turn.
    std::uint64_t doubtful(const cells& tile, const evidence& facts);
    [[nodiscard]] bool is_known(const cells& tile, std::size_t row) const noexcept {
        return (unpatterned_ >> row & 1U) == 0 && patterns_.has(tile.written(row));
    }
    /// Call this when the cell, whose value is `text`, has been added to `facts`.
    void note(const cells& tile, std::size_t row, std::string_view text, const evidence& facts);

private:
    [[nodiscard]] bool is_decided_by_pattern(std::string_view text, const evidence& facts) const noexcept;

    const column_terms& terms_;
    bool counts_digits_; ///< Floats that become decimals get a pass of their own for that, and other columns do not.
    column_kernel kernel_;
    digit_patterns patterns_;
    std::uint64_t unpatterned_ = 0; ///< The cells of the last tile whose pattern does not say all about them.
    std::vector<std::pair<data_type, column_kernel>> time_kernels_;
    evidence of_time_kernels_; ///< What they were made for.
};

} // namespace millrace::detail
