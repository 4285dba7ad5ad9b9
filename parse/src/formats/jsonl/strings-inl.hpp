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

/// As decode_json_escape(), with no branch on the kind of escape, since text mixes them at random. It writes
/// four bytes. Zero leaves a surrogate or a fault to the reference.
HWY_INLINE std::size_t decode_common_escape(const char* at, char*& out) {
    const auto hex = [at](std::size_t place) {
        return std::int32_t{hex_digit_values[static_cast<unsigned char>(at[place])]};
    };
    const auto all_if = [](bool holds) { return -static_cast<std::int32_t>(holds); };
    const std::int32_t is_unit = all_if(at[1] == 'u');
    const std::int32_t unit = hex(2) << 12 | hex(3) << 8 | hex(4) << 4 | hex(5);
    const std::int32_t code = (unit & is_unit) | short_escapes[static_cast<unsigned char>(at[1])];
    if (HWY_UNLIKELY(code <= 0 || is_surrogate(code))) return 0;
    const std::int32_t three_bytes = 0x8080E0 | code >> 12 | (code << 2 & 0x3F00) | (code << 16 & 0x3F0000);
    const std::int32_t two_bytes = three_bytes >> 8 | 0x40;
    const std::int32_t past_one = all_if(code >= 0x80);
    const std::int32_t past_two = all_if(code >= 0x800);
    const std::int32_t bytes = code ^ ((code ^ two_bytes) & past_one) ^ ((two_bytes ^ three_bytes) & past_two);
    std::memcpy(out, &bytes, sizeof bytes);
    out += 1 - past_one - past_two;
    return static_cast<std::size_t>(2 + (is_unit & 4));
}

constexpr std::size_t window_bytes = 64;

HWY_INLINE void copy_window(const char* from, char* to) {
    for (std::size_t part = 0; part < window_bytes; part += span_part_bytes)
        hn::StoreU(load(span_tag{}, from + part), span_tag{}, reinterpret_cast<std::uint8_t*>(to + part));
}

// One mask serves all the escapes of a window, so finding the next does not wait for a load. Each step copies
// too much, and the next one writes over that.
//     text       caf\u00e9 \"ok\"",
//     specials   ...1......11..111.     an escape takes the bit after its own
HWY_NOINLINE const char* read_long_string(const char* at, column_builder& column) {
    constexpr std::size_t step_room = 3 * window_bytes;
    char* out = column.text_room(step_room);
    for (const char* last_start = column.text_limit() - step_room;;) {
        const char* const window_start = at;
        std::uint64_t specials = 0;
        for (std::size_t part = 0; part < window_bytes; part += span_part_bytes)
            specials |= specials_in(load(span_tag{}, at + part)) << part;
        copy_window(at, out);
        while (specials != 0) {
            const int place = std::countr_zero(specials);
            const char* const special = window_start + place;
            out += special - at;
            if (*special != '\\') {
                if (*special != '"') return nullptr;
                column.end_text(out);
                return special + 1;
            }
            specials &= ~(std::uint64_t{3} << place);
            std::size_t length = decode_common_escape(special, out);
            if (HWY_UNLIKELY(length == 0)) {
                if ((length = decode_json_escape({special, escape_bytes}, out)) == 0) return nullptr;
                specials &= ~(((std::uint64_t{1} << length) - 1) << place);
            }
            at = special + length;
            copy_window(at, out);
        }
        const std::ptrdiff_t plain_bytes = std::max<std::ptrdiff_t>(window_start + window_bytes - at, 0);
        at += plain_bytes;
        out += plain_bytes;
        if (HWY_UNLIKELY(out > last_start)) {
            out = column.extend_text(out, step_room);
            last_start = column.text_limit() - step_room;
        }
    }
}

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
