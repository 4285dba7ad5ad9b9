#pragma once

#include "codec/codec.hpp"

namespace millrace::detail {

/// Returns an input of the bytes that `stored` inflates to, in sequence. Throws io_error in a build without the format.
std::unique_ptr<input> inflated(std::unique_ptr<input> stored, const codec_format& format, inflate_limits limits);

/// Returns the limit for an input of which `stored_bytes` have been read, and which shares its file with other
/// `members`.
std::uint64_t most_inflated_bytes(const inflate_limits& limits, std::uint64_t stored_bytes,
                                  std::size_t members) noexcept;

/// Throws the io_error for an input that inflates to more than the limit.
[[noreturn]] void refuse_inflated_size(std::string_view path, const inflate_limits& limits);

/// Throws the io_error for a format whose library this build lacks.
[[noreturn]] void refuse_unsupported(std::string_view path, const std::string& format);

} // namespace millrace::detail
