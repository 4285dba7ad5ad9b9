#pragma once

#include "formats/csv/scan/indexed_text.hpp"

#include <millrace/parse/detail/record_layout.hpp>

namespace millrace::detail {

/// Turns each doubled quote inside a quoted field into one quote, in place, and pads the field's slot. The grammar must
/// be simple, and the scanner must have seen nothing irregular.
///
///     "say ""ok"" now",        "say "ok" now"##,
using undouble_function = void(indexed_text& text);

/// The scalar reference, which takes one byte at a time.
undouble_function undouble_scalar;

undouble_function& active_undouble_kernel() noexcept;

} // namespace millrace::detail
