#pragma once

#include "values/kernels/tidy_tile.hpp"

namespace millrace::detail {

/// Which ISO times a kernel may take for a column. Nothing if no kernel may run, because a word for null has a digit.
std::optional<time_layout> kernel_layout(const value_rule& rule, const value_syntax& syntax) noexcept;

/// Converts the cells of one column that are in its common formats, and leaves the rest to convert_value(). If the
/// column's type or format has no kernel, it leaves them all.
class column_kernel {
public:
    column_kernel(const value_rule& rule, const value_syntax& syntax) noexcept;

    /// Fills in the tile's decimal mark, layout of times, precision and scale itself.
    cell_masks operator()(cells tile, void* values) {
        tile.decimal = tidying_.decimal;
        tile.times = &times_;
        tile.precision = type_.precision;
        tile.scale = type_.scale;
        if (is_untidy_) return convert_tidied(tile, values);
        const cell_masks masks = kernels_[tile.quotes ? 1 : 0](tile, values);
        return masks.odd != 0 && is_worth_tidying(tile, masks.odd) ? convert_tidied(tile, values) : masks;
    }

private:
    std::array<value_kernel*, 2> choose(const value_rule& rule, const value_syntax& syntax) noexcept;
    [[nodiscard]] bool is_worth_tidying(const cells& tile, std::uint64_t odd) const noexcept;
    cell_masks convert_tidied(const cells& tile, void* values);

    data_type type_;
    tidy_rules tidying_;
    time_layout times_;
    std::array<value_kernel*, 2> kernels_; ///< By whether cells may be quoted.
    bool is_untidy_ = false;               ///< The last tile needed tidying, so the next is tidied without a first try.
};

} // namespace millrace::detail
