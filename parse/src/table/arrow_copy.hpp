#pragma once

#include "table/arrow_layout.hpp"
#include "table/column_builder.hpp"

namespace millrace::detail {

/// Adds `count` rows of an array that has passed require_shape(), and returns roughly their bytes. Nothing
/// under a null is looked at. Throws usage_error for an offset, an index or a value that is out of range.
std::size_t copy_from_arrow(const arrow_layout& layout, const ArrowArray& array, std::int64_t first, std::int64_t count,
                            column_builder& into);

/// Throws usage_error unless each string in what was copied is UTF-8. That is cheapest in one pass at the end.
void require_utf8(const column& copied);

} // namespace millrace::detail
