#pragma once

#include "formats/csv/scan/grammar.hpp"

#include <cstddef>

namespace millrace::detail {

enum class quote_fault : std::uint8_t { none, text_after_closing, stray };

struct field_text {
    std::size_t size = 0;
    bool quoted = false;
    quote_fault fault = quote_fault::none;
    std::size_t fault_at = 0;    ///< Within the raw field.
    bool has_made_bytes = false; ///< A sequence gave a byte outside ASCII, so the text may not be UTF-8.
};

/// The scalar reference for what one raw field means. It writes the field's text, without quotes, escapes or trimmed
/// blanks, to `out`. `out` needs no more room than `raw`, and may point to `raw` itself.
field_text read_field(const csv_grammar& grammar, std::string_view raw, char* out) noexcept;

inline bool is_null_of_dump(const csv_grammar& grammar, std::string_view raw) noexcept {
    return grammar.dump != dump_kind::none && raw.size() == 2 && raw[0] == grammar.escape && raw[1] == 'N';
}

/// Whether an escape character before `byte` acts as an escape, rather than being plain text.
inline bool escapes(const csv_grammar& grammar, char byte) noexcept {
    return !grammar.escapes_in_quotes_only || byte == grammar.quote || byte == grammar.escape;
}

/// Returns the byte that an escape followed by `byte` stands for, or nothing if they may start a numeric escape.
constexpr std::optional<char> escaped_byte(dump_kind dump, char byte) noexcept {
    if (dump == dump_kind::none) return byte;
    const bool is_postgres = dump == dump_kind::postgres;
    if (is_postgres && (byte == 'x' || (byte >= '0' && byte <= '7'))) return std::nullopt;
    switch (byte) {
    case 'b': return '\b';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'f': return is_postgres ? '\f' : byte;
    case 'v': return is_postgres ? '\v' : byte;
    case '0': return '\0';
    case 'Z': return is_postgres ? byte : dos_end;
    default: return byte;
    }
}

} // namespace millrace::detail
