#pragma once

#include <string>
#include <string_view>

namespace millrace::detail {

/// The first double quote from `from` on that no backslash escapes, or npos.
std::size_t find_closing_quote(std::string_view text, std::size_t from) noexcept;

/// Decodes the backslash escapes that Apache, nginx and Go write: \" \\ \n and their like, \xHH, \uHHHH and \UHHHHHHHH.
/// The result is UTF-8 if `text` is, since a byte that belongs to no character stays \xHH. Any other backslash stays
/// too, as in a Windows path.
void decode_log_escapes(std::string_view text, std::string& out);

} // namespace millrace::detail
