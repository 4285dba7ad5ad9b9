// Copies a JSON string that is long or has escapes into a column, a window of 64 bytes at a time. read_long_string()
// starts after the opening quote, and returns what follows the closing quote, or null. The reference is json_parser.
// Included by walker.cpp for each target.

/// Returns a bit for each quote, backslash and control character.
HWY_INLINE std::uint64_t specials_in(span_part bytes) {
    const span_tag tag;
    // Flipping one bit puts the quote just after the control characters, so one comparison finds them all.
    const span_part flipped = hn::Xor(bytes, splat(tag, '"' ^ ' '));
    const auto ends = hn::Eq(hn::Min(flipped, splat(tag, ' ')), flipped);
    return bits(tag, hn::Or(ends, hn::Eq(bytes, splat(tag, '\\'))));
}

constexpr std::size_t window_bytes = 64;
constexpr std::size_t step_room = 3 * window_bytes;

#if HWY_TARGET == HWY_AVX3_DL

/// Looks each ASCII byte up in the first half of a table. Any other byte gets the entry of its low seven bits.
HWY_INLINE wide look_up_ascii(const void* table, wide bytes) {
    const auto* const entries = static_cast<const char*>(table);
    return wide{_mm512_permutex2var_epi8(load(wide_tag{}, entries).raw, bytes.raw, load(wide_tag{}, entries + 64).raw)};
}

HWY_INLINE wide blend(std::uint64_t where, wide wanted, wide others) {
    return wide{_mm512_mask_blend_epi8(where, others.raw, wanted.raw)};
}

// All the escapes of a window are decoded at once. Each byte of UTF-8 is made in the place of one of its escape's own
// bytes, and the other bytes of the escape are dropped. So no branch depends on the number or the kind of escapes.
//     text       a\n\u00e9\u6771",
//     letters    ..1.1.....1......
//     kept       1.1....11..1.11..     one byte for \n, two for \u00e9, and three for \u6771
struct decoded_window {
    /// An escape that starts within these bytes ends within the window.
    static constexpr std::size_t own_bytes = window_bytes - 6;

    wide bytes;
    std::uint64_t kept;
    std::uint64_t ends;     ///< Control characters, and quotes that are not escaped.
    std::uint64_t rare;     ///< The escapes that are left to the reference: surrogates, and those that are not valid.
    std::uint64_t overhang; ///< The bytes of the next window that belong to the last escape of this window.

    /// `taken` is the overhang of the window before.
    HWY_INLINE decoded_window(const char* at, std::uint64_t taken) {
        constexpr std::uint64_t own = (std::uint64_t{1} << own_bytes) - 1;
        const wide_tag tag;
        const auto each = [tag](std::uint8_t byte) HWY_ATTR { return hn::Set(tag, byte); };
        const auto equal = [tag](wide one, wide other) HWY_ATTR { return bits(tag, hn::Eq(one, other)); };
        const auto high = [](wide values) HWY_ATTR { return std::uint64_t{_mm512_movepi8_mask(values.raw)}; };

        const wide text = load(tag, at);
        std::uint64_t backslashes = equal(text, each('\\'));
        asm("" : "+r"(backslashes)); // Without this barrier, g++ makes the comparison wait for `taken`.
        const std::uint64_t escapes = escaping(backslashes & ~taken) & own;
        const std::uint64_t letters = escapes << 1U;
        ends = (equal(text, each('"')) | equal(hn::Min(text, each(0x1F)), text)) & own & ~taken & ~letters;
        const std::uint64_t units = letters & equal(text, each('u'));
        const wide meant = look_up_ascii(short_escapes.data(), text);
        const wide digit = look_up_ascii(hex_digit_values.data(), text);
        const wide digit_before = look_up_ascii(hex_digit_values.data(), load(tag, at - 1));
        const wide pair = hn::Or(hn::ShiftLeft<4>(digit_before), digit); // A unit's two bytes end at 2 and 4 after u.
        const wide top_bits = hn::And(pair, each(0xF8));

        const std::uint64_t non_digits = high(hn::Or(digit, text));
        const std::uint64_t bad_units = non_digits >> 1U | non_digits >> 2U | non_digits >> 3U | non_digits >> 4U |
                                        equal(top_bits, each(0xD8)) >> 2U;
        const std::uint64_t bad_letters = letters & ~units & (equal(meant, each(0)) | high(text));
        rare = ((units & bad_units) | bad_letters) >> 1U;
        overhang = (letters | units * 0b11110) >> own_bytes;

        const std::uint64_t of_three = units & ~equal(top_bits, each(0)) >> 2U;
        const std::uint64_t of_more = units & (~equal(pair, each(0)) >> 2U | high(pair) >> 4U);
        const wide middle = hn::Or(hn::ShiftLeft<2>(digit_before), hn::ShiftRight<2>(digit));
        bytes = blend(letters, meant, text);
        bytes = blend(units << 1U, hn::Or(digit, each(0xE0)), bytes);
        bytes = blend(units << 3U, hn::Or(middle, blend(of_three << 3U, each(0x80), each(0xC0))), bytes);
        bytes = blend(units << 4U, blend(of_more << 4U, hn::Or(hn::And(pair, each(0x3F)), each(0x80)), pair), bytes);
        const std::uint64_t plain = own & ~(taken | escapes | units * 0b1111);
        kept = plain | (letters & ~units) | of_three << 1U | of_more << 3U | units << 4U;
    }
};

HWY_NOINLINE const char* read_long_string(const char* at, column_builder& column) {
    char* out = column.text_room(step_room);
    std::uint64_t taken = 0;
    for (const char* last_start = column.text_limit() - step_room;;) {
        const decoded_window decoded{at, taken};
        const std::uint64_t stops = decoded.ends | decoded.rare;
        const std::uint64_t kept = decoded.kept & ~stops & (stops - 1);
        // Highway 1.0 cannot compress bytes.
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(kept, decoded.bytes.raw));
        out += std::popcount(kept);
        // The string's end is known well before the other masks, so the code after the string need not wait for those
        // masks.
        if (decoded.ends != 0 && HWY_LIKELY((decoded.rare & (decoded.ends ^ (decoded.ends - 1))) == 0)) {
            at += std::countr_zero(decoded.ends);
            return *at == '"' ? (column.end_text(out), at + 1) : nullptr;
        }
        if (HWY_LIKELY(decoded.rare == 0)) {
            at += decoded_window::own_bytes;
            taken = decoded.overhang;
        } else {
            at += std::countr_zero(decoded.rare);
            const std::size_t length = decode_json_escape({at, longest_escape_bytes}, out);
            if (length == 0) return nullptr;
            at += length;
            taken = 0;
        }
        if (HWY_UNLIKELY(out > last_start)) {
            out = column.extend_text(out, step_room);
            last_start = column.text_limit() - step_room;
        }
    }
}

#else

/// Works like decode_json_escape(), but with no branch on the kind of escape, since text mixes them at random. Always
/// writes four bytes. Returns zero to leave a surrogate or a fault to the reference.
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

HWY_INLINE void copy_window(const char* from, char* to) {
    for (std::size_t part = 0; part < window_bytes; part += span_part_bytes)
        hn::StoreU(load(span_tag{}, from + part), span_tag{}, reinterpret_cast<std::uint8_t*>(to + part));
}

// One mask serves all the escapes of a window, so finding the next does not wait for a load. Each step copies
// too much, and the next one writes over that.
//     text       caf\u00e9 \"ok\"",
//     specials   ...1......11..111.     an escape takes the bit after its own
HWY_NOINLINE const char* read_long_string(const char* at, column_builder& column) {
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
                if ((length = decode_json_escape({special, longest_escape_bytes}, out)) == 0) return nullptr;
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

#endif
