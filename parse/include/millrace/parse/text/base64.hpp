#pragma once

#include <millrace/parse/parse_error.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

// Base64 of RFC 4648, in pieces that may be cut anywhere. Both classes append to the caller's
// container, and are ready for a new text after finish().

enum class base64_lines : std::uint8_t {
    none,
    mime, ///< CRLF between lines of 76 characters.
};

class MILLRACE_API base64_encoder {
public:
    explicit base64_encoder(base64_lines lines = base64_lines::none) noexcept : lines_{lines} {}

    void encode(std::span<const std::byte> bytes, std::string& out);
    /// Writes the last bytes and their padding.
    void finish(std::string& out);

private:
    void write_group(std::string& out);

    base64_lines lines_;
    std::uint32_t bits_ = 0;
    unsigned held_ = 0;
    unsigned column_ = 0;
};

/// Skips whitespace. Any other stray character, and bad padding, is a parse_error whose line() and
/// offset() count from the start of the text; the bytes before it have been appended.
class MILLRACE_API base64_decoder {
public:
    void decode(std::string_view text, std::vector<std::byte>& out);
    /// Throws if the text ended inside a group of four.
    void finish();

private:
    std::byte* take(char character, std::byte* out);
    [[noreturn]] void refuse(const std::string& why) const;

    std::uint64_t offset_ = 0;
    std::uint64_t line_ = 1;
    std::uint32_t bits_ = 0;
    unsigned held_ = 0;
    unsigned pads_ = 0;
};

} // namespace millrace
