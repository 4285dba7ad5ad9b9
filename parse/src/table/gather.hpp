#pragma once

#include "table/column_builder.hpp"

namespace millrace::detail {

/// Adds the given rows of a column to a builder of the same type.
void gather(const column& from, std::span<const std::size_t> rows, column_builder& into);

} // namespace millrace::detail
