#pragma once

#include "formats/csv/dialect.hpp"

#include <cstddef>

namespace millrace::detail {

enum class quote_fault : std::uint8_t { none, text_after_closing, stray };

struct field_text {
    std::size_t size = 0;
    bool quoted = false;
    quote_fault fault = quote_fault::none;
    std::size_t fault_at = 0; ///< Within the raw field.
};

/// The reference for what one raw field means: writes its text, without quotes, escapes or trimmed
/// blanks, to `out`. That needs no more room than `raw`, and may be `raw` itself.
field_text read_field(const dialect& grammar, std::string_view raw, char* out) noexcept;

} // namespace millrace::detail
