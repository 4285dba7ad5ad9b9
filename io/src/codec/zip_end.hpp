#pragma once

#include <millrace/io/detail/input.hpp>

namespace millrace::detail {

/// Throws io_error unless the last end record of a zip archive describes the whole file. Of several archives that
/// were joined, libzip would read one and say nothing. A file without an end record is left for libzip to refuse.
task<void> refuse_joined_archives(input& archive);

} // namespace millrace::detail
