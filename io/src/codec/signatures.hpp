#pragma once

// What the first bytes of a file say that it is.

#include "codec/codec.hpp"

namespace millrace::detail {

/// No signature lies beyond this.
inline constexpr std::size_t signature_bytes = 512;

/// Null unless `start` is that of a compressed stream.
[[nodiscard]] const codec_format* compressed_format(std::string_view start) noexcept;

[[nodiscard]] bool starts_zip_archive(std::string_view start) noexcept;

/// Whether more bytes would say no more, so that a slow stream is not waited for.
[[nodiscard]] bool signature_is_settled(std::string_view start) noexcept;

/// Throws an io_error that names the kind, if `start` is that of a well-known file that holds no text.
void refuse_binary_kind(std::string_view start, std::string_view path);

} // namespace millrace::detail
