#pragma once

#include "table/batch_data.hpp"

namespace millrace::detail {

inline constexpr std::size_t arrow_view_bytes = 16;

/// Writes an Arrow string view for each row of a string column. A long string stays in the column's bytes, which are
/// the one buffer that the views point into.
void write_arrow_views(const column_layout& strings, char* out) noexcept;

} // namespace millrace::detail
