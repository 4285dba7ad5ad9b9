#pragma once

#include "native.hpp"

namespace native {

/// Returns an Arrow stream of a read that is under way. Reader._stream in _reader.py supplies the three arguments,
/// which are borrowed.
ArrowArrayStream live_stream(PyObject* columns, PyObject* reading, PyObject* pull);

/// These functions export the schema or the first batch of a loaded table. Each returns an errno, or zero.
int export_schema(millrace_reader* rows, ArrowSchema* out) noexcept;
int export_array(millrace_reader* rows, ArrowArray* out) noexcept;

} // namespace native
