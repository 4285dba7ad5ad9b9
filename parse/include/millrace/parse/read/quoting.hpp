#pragma once

#include <cstdint>

namespace millrace {

/// In every mode but `none`, a quote opens a field only at the field's start, and "" inside stands for ".
enum class quoting : std::uint8_t {
    standard, ///< As spreadsheets: an unclosed quote, or text other than blanks after a closing quote, is an error.
    strict,   ///< RFC 4180: a quote inside an unquoted field, or a blank after a closing quote, is an error too.
    lenient,  ///< As Python's csv module: nothing is an error.
    none,     ///< A quote is text.
    /// As `standard`, unless the input shows that its quotes are text, or that backslashes escape them. Between tabs,
    /// a quoted field that spans lines which would each be a whole row is an error.
    automatic,
};

} // namespace millrace
