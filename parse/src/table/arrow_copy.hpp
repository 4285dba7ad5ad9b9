#pragma once

#include "table/arrow_layout.hpp"
#include "table/column_builder.hpp"

namespace millrace::detail {

/// Adds `count` rows of an array that has passed require_shape(). Nothing under a null is checked.
/// Throws usage_error for an offset, an index or a value that is out of range.
void copy_from_arrow(const arrow_layout& layout, const ArrowArray& array, std::int64_t first, std::int64_t count,
                     column_builder& into);

/// Roughly the bytes that copy_from_arrow would add for those rows. It may stop counting once they are more than
/// `most`. What is out of range counts as nothing, since copying it fails.
std::size_t estimate_arrow_bytes(const arrow_layout& layout, const ArrowArray& array, std::int64_t first,
                                 std::int64_t count, std::size_t most) noexcept;

/// Throws usage_error unless each string in what was copied is UTF-8. That is cheapest in one pass at the end.
void require_utf8(const column& copied);

} // namespace millrace::detail
