#pragma once

#include <millrace/error.hpp>

#include <cstdint>
#include <string_view>

namespace millrace {

/// How a table is spelled in a file.
enum class format : std::uint8_t {
    automatic, ///< By the file's name. A reader that it tells nothing takes JSON if the first line is an object.
    csv,       ///< Delimited text of any dialect.
    jsonl,     ///< JSON Lines. A reader takes a top-level array of objects too.
    logfmt,    ///< Lines of key=value pairs. It can only be read.
};

/// The format that a writer chooses for a file of this name, unless it is given one.
MILLRACE_API format format_for_name(std::string_view name) noexcept;

} // namespace millrace
