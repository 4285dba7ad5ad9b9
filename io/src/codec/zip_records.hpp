#pragma once

#include "codec/codec.hpp"

#include <millrace/io/detail/input.hpp>

#include <vector>

// libzip does not say where a member lies, and can read one only through a callback that blocks. These functions
// find the member, so that a task can read it. The records are those of APPNOTE.TXT, section 4.3.
namespace millrace::detail {

inline std::uint64_t zip_number(std::string_view record, std::size_t at, std::size_t bytes) noexcept {
    return little_endian(std::as_bytes(std::span{record}).subspan(at, bytes));
}

task<std::string> read_zip_bytes(input& archive, std::uint64_t offset, std::size_t count);

/// Returns where the header of each file in `list` lies, in the list's order. The result ends at the first record that
/// is not sound.
std::vector<std::uint64_t> zip_header_offsets(std::string_view list);

/// Returns where the `packed_bytes` that follow the header at `header_offset` begin. They all lie within `archive`.
task<std::uint64_t> find_packed_bytes(input& archive, std::uint64_t header_offset, std::uint64_t packed_bytes);

} // namespace millrace::detail
