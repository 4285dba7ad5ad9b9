// JSON strings. Each function starts after the opening quote, and returns what follows the closing one, or null.
// The reference is json_parser. Included by walker.cpp for each target.

/// A bit for each quote, backslash and control character.
HWY_INLINE std::uint64_t specials_in(span_part bytes) {
    const span_tag tag;
    // Flipping one bit puts the quote just after the control characters, so one comparison finds them all.
    const span_part flipped = hn::Xor(bytes, splat(tag, '"' ^ ' '));
    const auto ends = hn::Eq(hn::Min(flipped, splat(tag, ' ')), flipped);
    return bits(tag, hn::Or(ends, hn::Eq(bytes, splat(tag, '\\'))));
}

/// The longest escape. The padding keeps that many bytes readable.
constexpr std::size_t escape_bytes = 12;

/// Copies whole vectors, and then steps back to the first byte in them that is not plain text.
HWY_INLINE const char* read_string(const char* at, column_builder& column) {
    constexpr std::size_t step_room = 2 * span_bytes;
    char* out = column.text_room(step_room);
    const char* last_start = column.text_limit() - step_room;
    for (;;) {
        const span_part bytes = load(span_tag{}, at);
        hn::StoreU(bytes, span_tag{}, reinterpret_cast<std::uint8_t*>(out));
        if (const std::uint64_t specials = specials_in(bytes); specials == 0) {
            at += span_part_bytes;
            out += span_part_bytes;
        } else {
            at += std::countr_zero(specials);
            out += std::countr_zero(specials);
            if (*at == '"') break;
            const std::size_t length = *at == '\\' ? decode_json_escape({at, escape_bytes}, out) : 0;
            if (length == 0) return nullptr;
            at += length;
        }
        if (HWY_UNLIKELY(out > last_start)) {
            out = column.extend_text(out, step_room);
            last_start = column.text_limit() - step_room;
        }
    }
    column.end_text(out);
    return at + 1;
}

/// The next quote, backslash or control character.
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
        const std::size_t length = *at == '\\' ? decode_json_escape({at, escape_bytes}, out) : 0;
        if (length == 0) return nullptr;
        at += length;
    }
    return at + 1;
}

/// Gives what the string says, which lies in `scratch` if it has escapes.
HWY_INLINE const char* view_string(const char* at, std::string_view& content, std::string& scratch) {
    const char* const special = next_special(at);
    content = {at, special};
    if (*special == '"') return special + 1;
    const char* const end = skip_string(special);
    if (end != nullptr) content = unescape_json({at, end - 1}, scratch);
    return end;
}
