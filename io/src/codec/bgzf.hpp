#pragma once

// BGZF (section 4.1 of the SAM specification) is gzip in members of at most 64 KiB, each of which has its own length in
// its header. Any gzip reads BGZF, and its members can be found without inflating them.

#include "codec/codec.hpp"

namespace millrace::detail {

std::unique_ptr<packer> make_bgzf_packer(int level);
std::size_t bgzf_bound(std::size_t bytes);
member_extent measure_bgzf_block(std::span<const std::byte> start);

/// This empty block tells other programs that a file is whole.
inline constexpr std::string_view bgzf_ending{
    "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0", 28};

} // namespace millrace::detail
