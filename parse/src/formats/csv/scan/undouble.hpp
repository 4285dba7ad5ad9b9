#pragma once

#include "formats/csv/scan/indexed_text.hpp"

#include <millrace/parse/detail/record_layout.hpp>

namespace millrace::detail {

/// Makes one quote of each two inside a quoted field, in place, and fills up the field's slot. The
/// grammar is simple, and the scanner has seen nothing irregular.
///
///     "say ""ok"" now",        "say "ok" now"##,
using undouble_function = void(indexed_text& text);

/// The reference, one byte at a time.
undouble_function undouble_scalar;

undouble_function& active_undouble_kernel() noexcept;

} // namespace millrace::detail
