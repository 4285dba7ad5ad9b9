#pragma once

#include <string_view>

namespace millrace::detail {

/// The position of the first byte that is not part of a well-formed character, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// The length of a prefix that the active kernel finds valid, which ends between characters. It may stop early.
std::size_t valid_utf8_prefix(std::string_view text);

} // namespace millrace::detail
