#pragma once

#include "formats/format.hpp"

// Logs have one record on each line, whatever its quotes. They are delimited text with another way to find the cells:
// CSV's code splits the lines and converts the cells, and this folder only cuts each line.
namespace millrace::detail {

const table_format& logfmt_format() noexcept;

/// Reads by table_options::pattern.
const table_format& pattern_format() noexcept;

} // namespace millrace::detail
