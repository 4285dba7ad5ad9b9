// UTF-8 validation by three table look-ups a byte, the method of Keiser and Lemire. Its reference is
// utf8_character_bytes(). Included by utf8.cpp for each target.

constexpr unsigned nibbles(unsigned from, unsigned to) { return (2U << to) - (1U << from); }

/// A pair of bytes matches when the first's high nibble, its low nibble and the second's high nibble
/// are each in their set.
constexpr std::array<std::array<unsigned, 3>, 8> byte_pair_rules{{
    {nibbles(0xC, 0xF), nibbles(0, 0xF), nibbles(0, 7) | nibbles(0xC, 0xF)}, // A lead with no continuation.
    {nibbles(0, 7), nibbles(0, 0xF), nibbles(8, 0xB)},                       // A continuation after ASCII.
    {nibbles(0xC, 0xC), nibbles(0, 1), nibbles(8, 0xB)},                     // Two bytes, overlong.
    {nibbles(0xE, 0xE), nibbles(0, 0), nibbles(8, 9)},                       // Three bytes, overlong.
    {nibbles(0xE, 0xE), nibbles(0xD, 0xD), nibbles(0xA, 0xB)},               // A surrogate.
    {nibbles(0xF, 0xF), nibbles(4, 0xF), nibbles(9, 0xB)},                   // Above U+10FFFF.
    {nibbles(0xF, 0xF), nibbles(0, 0) | nibbles(5, 0xF), nibbles(8, 8)},     // Four bytes, overlong or too high.
    {nibbles(8, 0xB), nibbles(0, 0xF), nibbles(8, 0xB)}, // Two continuations: right only in a long character.
}};

alignas(16) constexpr std::array<std::array<std::uint8_t, 16>, 3> rules_by_nibble = [] {
    std::array<std::array<std::uint8_t, 16>, 3> tables{};
    for (std::size_t part = 0; part < 3; ++part) {
        for (unsigned nibble = 0; nibble < 16; ++nibble) {
            for (std::size_t rule = 0; rule < 8; ++rule) {
                tables[part][nibble] |= static_cast<std::uint8_t>((byte_pair_rules[rule][part] >> nibble & 1U) << rule);
            }
        }
    }
    return tables;
}();

HWY_INLINE wide rules_for(std::size_t part, wide nibble) {
    return hn::TableLookupBytes(hn::LoadDup128(wide_tag{}, rules_by_nibble[part].data()), nibble);
}

inline std::size_t valid_utf8_prefix(std::string_view text) {
    const wide_tag tag;
    std::size_t at = 0;
    while (at < 3) { // The loop below looks three bytes back.
        const std::size_t length = at < text.size() ? utf8_character_bytes(text.substr(at)) : 0;
        if (length == 0) return at;
        at += length;
    }
    for (; text.size() - at >= wide_bytes; at += wide_bytes) {
        const char* here = text.data() + at;
        const wide before = load(tag, here - 1);
        const wide matched =
            hn::And(hn::And(rules_for(0, hn::ShiftRight<4>(before)), rules_for(1, hn::And(before, hn::Set(tag, 15)))),
                    rules_for(2, hn::ShiftRight<4>(load(tag, here))));
        // The top bit: a three- or four-byte lead stands two or three bytes back, so rule 7 must match.
        const wide in_long = hn::Or(hn::SaturatedSub(load(tag, here - 2), hn::Set(tag, 0xE0 - 0x80)),
                                    hn::SaturatedSub(load(tag, here - 3), hn::Set(tag, 0xF0 - 0x80)));
        if (!hn::AllTrue(tag, hn::Eq(matched, hn::And(in_long, hn::Set(tag, 0x80))))) break;
    }
    // The last character may be unfinished: go back to its start.
    --at;
    while ((static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80) --at;
    return at;
}
