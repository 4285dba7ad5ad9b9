#pragma once

#include "values/kernels/kernels.hpp"
#include "values/values.hpp"

namespace millrace::detail {

/// Which ISO times a kernel may take for a column. Nothing if no kernel may run, because a word for null has a digit.
std::optional<time_layout> kernel_layout(const value_rule& rule, const value_syntax& syntax) noexcept;

/// The kernel that takes the common formats of one column. It leaves the rest to convert_value():
/// all of them, if the column's type or format has no kernel.
class column_kernel {
public:
    column_kernel(const value_rule& rule, const value_syntax& syntax, bool may_be_quoted) noexcept;

    /// It sets the tile's format itself.
    cell_masks operator()(cells tile, void* values) const {
        tile.decimal = decimal_;
        tile.times = &times_;
        tile.precision = type_.precision;
        tile.scale = type_.scale;
        return kernel_(tile, values);
    }

private:
    value_kernel* choose(const value_rule& rule, const value_syntax& syntax, std::size_t quoted) noexcept;

    data_type type_;
    char decimal_;
    time_layout times_;
    value_kernel* kernel_;
};

} // namespace millrace::detail
