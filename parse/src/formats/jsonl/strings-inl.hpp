// These functions read JSON strings. Each function starts after the opening quote, and returns what follows the closing
// quote, or null. The reference is json_parser. Included by walker.cpp for each target.

HWY_INLINE const char* read_string(const char* at, column_builder& column) {
    const span_part bytes = load(span_tag{}, at);
    const auto length =
        static_cast<std::size_t>(std::countr_zero(specials_in(bytes) | std::uint64_t{1} << span_part_bytes));
    if (at[length] != '"') return read_long_string(at, column);
    char* const out = column.text_room(span_part_bytes);
    hn::StoreU(bytes, span_tag{}, reinterpret_cast<std::uint8_t*>(out));
    column.end_text(out + length);
    return at + length + 1;
}

/// Returns the next quote, backslash or control character.
HWY_INLINE const char* next_special(const char* at) {
    for (;; at += span_part_bytes) {
        if (const std::uint64_t specials = specials_in(load(span_tag{}, at)); specials != 0)
            return at + std::countr_zero(specials);
    }
}

HWY_INLINE const char* skip_string(const char* at) {
    while (*(at = next_special(at)) != '"') {
        std::array<char, 4> ignored{};
        char* out = ignored.data();
        const std::size_t length = *at == '\\' ? decode_json_escape({at, longest_escape_bytes}, out) : 0;
        if (length == 0) return nullptr;
        at += length;
    }
    return at + 1;
}

/// Sets `content` to the unescaped string, which lies in `scratch` if the string has escapes.
HWY_INLINE const char* view_string(const char* at, std::string_view& content, std::string& scratch) {
    const char* const special = next_special(at);
    content = {at, special};
    if (*special == '"') return special + 1;
    const char* const end = skip_string(special);
    if (end != nullptr) content = unescape_json({at, end - 1}, scratch);
    return end;
}
