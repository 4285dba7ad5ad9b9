#pragma once

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The files in `archive`, in natural order. `bytes` is that source, opened.
task<std::vector<source>> zip_members(source archive, input& bytes, inflate_limits limits);

} // namespace millrace::detail
