#pragma once

#include <millrace/error.hpp>

#include <cstdint>
#include <string_view>

namespace millrace {

/// The file format of a table.
enum class format : std::uint8_t {
    automatic, ///< Chosen by the file's name. Failing that, a reader takes JSON if the first line is an object.
    csv,       ///< Delimited text of any dialect.
    jsonl,     ///< JSON Lines. A reader takes a top-level array of objects too.
    logfmt,    ///< Lines of key=value pairs. It can only be read.
};

/// Returns the format that a writer chooses for a file of this name when the options set no format.
MILLRACE_API format format_for_name(std::string_view name) noexcept;

} // namespace millrace
