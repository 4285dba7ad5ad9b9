#pragma once

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The files in `archive` that is_wanted_entry() takes, in natural order. `bytes` is that source, opened. There is at
/// least one if nothing special is `wanted`.
task<std::vector<source>> zip_members(source archive, input& bytes, std::string_view wanted, inflate_limits limits);

} // namespace millrace::detail
