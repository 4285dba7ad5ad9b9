// Undoubles quotes in place. Its reference is undouble_scalar(). Included by scan_kernel.cpp for each target.

/// The first of two quotes in a row from `from` on, or anything from `end` on if there are none.
HWY_INLINE char* find_two_quotes(char* from, const char* end) {
    const pair_test two_quotes{byte_test{'"'}, byte_test{'"'}};
    for (; from + 1 < end; from += 64) {
        if (const std::uint64_t found = find_in_word(from + 1, two_quotes); found != 0) return from + lowest_bit(found);
    }
    return from + 1;
}

/// Moves up the rest of a field from its first doubled quote, `pair`, and gives its new end.
HWY_INLINE char* close_up_field(char* pair, const char* closing) {
    const field_tag tag;
    const hn::RebindToSigned<field_tag> signed_tag;
    char* out = pair + 1;
    for (const char* from = pair + 2; from <= closing;) {
        const field_vector bytes = load(tag, from);
        const std::uint64_t quotes = bits(tag, hn::Eq(bytes, splat(tag, '"')));
        if (quotes == 0) {
            hn::StoreU(bytes, tag, reinterpret_cast<std::uint8_t*>(out));
            from += field_vector_bytes;
            out += field_vector_bytes;
            continue;
        }
        // What follows the quote has yet to be read, so it is stored back as it was.
        const std::uint32_t kept = lowest_bit(quotes) + 1;
        const auto is_kept = hn::Lt(hn::Iota(signed_tag, 0), hn::Set(signed_tag, static_cast<std::int8_t>(kept)));
        hn::StoreU(hn::IfThenElse(hn::RebindMask(tag, is_kept), bytes, load(tag, out)), tag,
                   reinterpret_cast<std::uint8_t*>(out));
        from += kept + 1;
        out += kept;
    }
    return out;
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
        std::fill(close_up_field(pair == opening ? pair + 1 : pair, slot_end - 1), slot_end, field_filler);
    }
}
