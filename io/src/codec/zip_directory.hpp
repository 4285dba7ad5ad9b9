#pragma once

#include <millrace/io/detail/input.hpp>

#include <vector>

namespace millrace::detail {

struct zip_entry {
    std::string name; ///< In UTF-8.
    std::uint64_t index = 0;
    std::uint64_t header_offset = 0;
    std::uint64_t packed_bytes = 0;
    std::uint64_t inflated_bytes = 0;
    std::uint32_t checksum = 0;
    std::uint16_t method = 0;
    bool encrypted = false;
};

/// Returns the list of files in `archive`, which must have a size, as libzip reads it. This function exists only in a
/// build with zip.
task<std::vector<zip_entry>> read_zip_directory(input& archive);

} // namespace millrace::detail
