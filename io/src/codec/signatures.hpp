#pragma once

// These functions tell a file's kind from its first bytes.

#include "codec/codec.hpp"

namespace millrace::detail {

/// No signature lies beyond this many bytes.
inline constexpr std::size_t signature_bytes = 512;

/// Returns the format of the compressed stream that begins with `start`, or null.
[[nodiscard]] const codec_format* compressed_format(std::string_view start) noexcept;

[[nodiscard]] bool starts_zip_archive(std::string_view start) noexcept;

/// Returns whether more bytes could not change the answer, so that a slow stream need not be waited for.
[[nodiscard]] bool signature_is_settled(std::string_view start) noexcept;

/// Throws an io_error that names the kind, if `start` is the start of a well-known file that holds no text.
void refuse_binary_kind(std::string_view start, std::string_view path);

} // namespace millrace::detail
