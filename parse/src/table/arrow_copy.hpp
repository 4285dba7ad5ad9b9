#pragma once

#include "table/arrow_layout.hpp"
#include "table/column_builder.hpp"

namespace millrace::detail {

/// Adds `count` rows of an array that has passed require_shape(). Nothing under a null is checked.
/// Throws usage_error for an offset, an index or a value that is out of range.
void copy_from_arrow(const arrow_layout& layout, const ArrowArray& array, std::int64_t first, std::int64_t count,
                     column_builder& into);

/// Estimates the bytes that copy_from_arrow would add for those rows. Counting may stop once the bytes exceed `most`. A
/// value that is out of range counts as nothing, since copying it fails.
std::size_t estimate_arrow_bytes(const arrow_layout& layout, const ArrowArray& array, std::int64_t first,
                                 std::int64_t count, std::size_t most) noexcept;

/// Throws usage_error unless each string in the copied column is UTF-8. The check is cheapest in one pass at the end.
void require_utf8(const column& copied);

} // namespace millrace::detail
