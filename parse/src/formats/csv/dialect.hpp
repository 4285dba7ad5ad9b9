#pragma once

#include "text/lines.hpp"

#include <millrace/parse/read/quoting.hpp>

#include <optional>
#include <string_view>

namespace millrace::detail {

/// The grammar of a text. The defaults describe plain lines, each of which is one field.
struct dialect {
    char delimiter = '\n';
    millrace::quoting quoting = millrace::quoting::none;
    std::optional<char> escape;
    std::optional<char> comment;
    bool trims = false; ///< Blanks around a value are not part of it.

    [[nodiscard]] bool is_lines() const noexcept { return delimiter == '\n'; }
    [[nodiscard]] bool is_quote(char byte) const noexcept { return byte == '"' && quoting != millrace::quoting::none; }
    [[nodiscard]] bool is_separator(char byte) const noexcept { return byte == delimiter || is_line_end(byte); }
    [[nodiscard]] bool is_blank(char byte) const noexcept { return (byte == ' ' || byte == '\t') && byte != delimiter; }

    /// Whether a field starts after its leading blanks, as in `1, "a, b"`.
    [[nodiscard]] bool quote_may_follow_blanks() const noexcept {
        return trims && quoting == millrace::quoting::standard;
    }
};

} // namespace millrace::detail
