#pragma once

#include <cstdint>

namespace millrace {

/// How a table is spelled in a file.
enum class format : std::uint8_t {
    automatic, ///< By the file's name. A reader that it tells nothing takes JSON if the first line is an object.
    csv,       ///< Delimited text of any dialect.
    jsonl,     ///< JSON Lines. A reader takes a top-level array of objects too.
};

} // namespace millrace
