#pragma once

#include "native.hpp"

namespace native {

/// An Arrow stream of a read that is under way. Reader._stream in _reader.py gives the three, which are borrowed.
ArrowArrayStream live_stream(PyObject* columns, PyObject* reading, PyObject* pull);

/// The schema or the first batch of a loaded table. Each gives an errno, or zero.
int export_schema(millrace_reader* rows, ArrowSchema* out) noexcept;
int export_array(millrace_reader* rows, ArrowArray* out) noexcept;

} // namespace native
