#pragma once

#include "infer/shape.hpp"
#include "table/batch_data.hpp"

namespace millrace::detail {

/// Whether a column that was decoded as `before` can be made `after` without its text: integers become floats, dates
/// become timestamps, structs gain members, and a column without values takes any type.
bool widens_in_memory(const column_shape& before, const column_shape& after);

/// Widens a column of `batch`, which no other thread may see yet. Returns false, leaving the column unusable, if
/// widening needs the text. `wanted` must outlive the batch.
bool widen(column_layout& values, const field& wanted, batch_data& batch);

} // namespace millrace::detail
