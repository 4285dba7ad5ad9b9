#pragma once

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The files in `archive` that is_wanted_entry() takes, in natural order. `bytes` is that source, opened. If `wanted`
/// is empty, at least one file is returned.
task<std::vector<source>> zip_members(source archive, input& bytes, std::string_view wanted, inflate_limits limits);

} // namespace millrace::detail
