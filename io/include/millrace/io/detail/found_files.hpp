#pragma once

#include <millrace/io/source.hpp>

// For a binding that lists a store itself, or reads the files of a listing one by one, and must get the same table.
namespace millrace::detail {

/// Whether a listing takes a name for one part of a pattern. For all that is in a folder, `part` is "*".
MILLRACE_API bool listing_takes(std::string_view name, bool is_file, std::string_view part) noexcept;

/// How many names at the end of a member's path were found by a listing, and not named. Its own name counts.
MILLRACE_API std::size_t found_depth(const source& member) noexcept;

/// Makes a new source count as if a listing had found it at that depth.
MILLRACE_API void set_found_depth(const source& fresh, std::size_t depth) noexcept;

} // namespace millrace::detail
