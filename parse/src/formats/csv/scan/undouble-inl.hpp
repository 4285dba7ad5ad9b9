// Undoubles quotes in place. Its reference is undouble_scalar(). Included by scan_kernel.cpp for each target.

/// Returns the first of two adjacent quotes from `from` on. If there is no such pair, the result is `end` or later.
HWY_INLINE char* find_two_quotes(char* from, const char* end) {
    const pair_test two_quotes{byte_test{'"'}, byte_test{'"'}};
    for (; from + 1 < end; from += 64) {
        if (const std::uint64_t found = find_in_word(from + 1, two_quotes); found != 0) return from + lowest_bit(found);
    }
    return from + 1;
}

/// For each set of the even bytes among 16, the shuffle that leaves those out.
alignas(16) constexpr std::array<std::array<std::uint8_t, 16>, 256> without_even_bytes = [] {
    std::array<std::array<std::uint8_t, 16>, 256> table{};
    for (unsigned dropped = 0; dropped < table.size(); ++dropped) {
        std::size_t count = 0;
        for (std::uint8_t byte = 0; byte < 16; ++byte) {
            if (byte % 2 == 1 || (dropped >> (byte / 2U) & 1U) == 0) table[dropped][count++] = byte;
        }
    }
    return table;
}();

HWY_INLINE void store_narrow(narrow bytes, char* out) {
    hn::StoreU(bytes, narrow_tag{}, reinterpret_cast<std::uint8_t*>(out));
}

/// Copies 16 bytes, except the quotes at the even positions that have a bit in `within`. Returns how many bytes were
/// left out.
HWY_INLINE int copy_without_even_quotes(const char* from, unsigned within, char* out) {
    const hn::Full128<std::uint16_t> pair_tag;
    const narrow bytes = load(narrow_tag{}, from);
    const auto evens = hn::And(hn::BitCast(pair_tag, bytes), hn::Set(pair_tag, 0xFF));
    std::array<std::uint8_t, 8> quotes; // NOLINT(cppcoreguidelines-pro-type-member-init)
    hn::StoreMaskBits(pair_tag, hn::Eq(evens, hn::Set(pair_tag, '"')), quotes.data());
    const unsigned dropped = quotes[0] & within;
    store_narrow(hn::TableLookupBytes(bytes, hn::Load(narrow_tag{}, without_even_bytes[dropped].data())), out);
    return std::popcount(dropped);
}

// Of two quotes in a row, just one is at an even distance from `pair`, the field's first doubled quote.
//     text    ""ok"" a ""b
//     even    1.1.1.1.1.1.
//     out     "ok" a "b
HWY_INLINE void close_up_field(char* pair, char* slot_end) {
    const narrow next_field = load(narrow_tag{}, slot_end); // Saved, because the stores below may overwrite it.
    const char* const closing = slot_end - 1;
    std::ptrdiff_t dropped = 0;
    char* from = pair;
    for (; closing - from > 16; from += 16) dropped += copy_without_even_quotes(from, 0xFF, from - dropped);
    dropped += copy_without_even_quotes(from, (1U << (closing - from + 1) / 2) - 1, from - dropped);
    slot_end[-dropped - 1] = '"';
    for (char* unfilled = slot_end - dropped; unfilled < slot_end; unfilled += 16)
        store_narrow(splat(narrow_tag{}, field_filler), unfilled);
    store_narrow(next_field, slot_end);
}

inline void undouble_quotes(indexed_text& text) {
    char* const base = text.base();
    const std::uint32_t* entry = text.ends().data();
    const char* const end = base + text.end();
    for (char* pair = base + text.begin(); (pair = find_two_quotes(pair, end)) + 1 < end; pair = base + *entry) {
        while (base + *entry < pair) ++entry;
        const char* const opening = base + entry[-1] + 1;
        char* const slot_end = base + *entry;
        if (*opening != '"' || slot_end - opening == 2) continue;
        close_up_field(pair == opening ? pair + 1 : pair, slot_end);
    }
}
