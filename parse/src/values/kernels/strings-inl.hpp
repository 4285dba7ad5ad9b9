// Copies text cells. The reference is read_field(). Included by kernels.cpp for each target.

using copy_tag = hn::CappedTag<std::uint8_t, 32>;
constexpr std::ptrdiff_t copy_bytes = hn::MaxLanes(copy_tag{});

/// Whole vectors are copied, and the next cell overwrites the excess.
HWY_INLINE char* copy_plain(const char* begin, const char* end, char* out) {
    std::ptrdiff_t done = 0;
    do {
        hn::StoreU(load(copy_tag{}, begin + done), copy_tag{}, reinterpret_cast<std::uint8_t*>(out + done));
        done += copy_bytes;
    } while (done < end - begin);
    return out + (end - begin);
}

#if HWY_TARGET == HWY_AVX3_DL
// Of two quotes in a row, just one is at an even place. No branch depends on where they are.
//     text      say ""ok"" now
//     dropped   ....1...1.....
//     out       say "ok" now
HWY_INLINE char* copy_unescaping(const char* begin, const char* end, char* out) {
    constexpr std::uint64_t even_places = 0x5555'5555'5555'5555;
    const wide_tag tag;
    for (; begin < end; begin += wide_bytes) {
        const wide bytes = load(tag, begin);
        const std::uint64_t in_cell = ~std::uint64_t{0} >> std::max<std::ptrdiff_t>(begin + wide_bytes - end, 0);
        const std::uint64_t kept = in_cell & ~(bits(tag, hn::Eq(bytes, splat(tag, '"'))) & even_places);
        // Highway 1.0 cannot compress bytes.
        hn::StoreU(wide{_mm512_maskz_compress_epi8(kept, bytes.raw)}, tag, reinterpret_cast<std::uint8_t*>(out));
        out += std::popcount(kept);
    }
    return out;
}
#else
// text   say ""ok"" now
// out    say "             copy a vector, keep up to its first quote, and skip that quote's twin
HWY_INLINE char* copy_unescaping(const char* begin, const char* end, char* out) {
    const wide_tag tag;
    for (;;) {
        const wide bytes = load(tag, begin);
        hn::StoreU(bytes, tag, reinterpret_cast<std::uint8_t*>(out));
        const std::uint64_t quotes = bits(tag, hn::Eq(bytes, splat(tag, '"')));
        if (quotes == 0) {
            begin += wide_bytes;
            out += wide_bytes;
            continue;
        }
        const std::ptrdiff_t plain = std::countr_zero(quotes);
        if (begin + plain >= end) return out + plain; // This is the closing quote, which is always there.
        begin += plain + 2;
        out += plain + 1;
    }
}
#endif

/// Copies a cell that is not empty. Returns the end of the copy, or null if the cell is left to read_field().
HWY_INLINE char* copy_cell(const char* begin, const char* end, const string_rules& rule, char* out) {
    if (HWY_UNLIKELY(rule.odd_lengths != 0) &&
        (rule.odd_lengths >> std::min<std::ptrdiff_t>(end - begin, 63) & 1U) != 0)
        return nullptr;
    if (*begin == '"' && rule.quotes)
        return rule.doubled ? copy_unescaping(begin + 1, end - 1, out) : copy_plain(begin + 1, end - 1, out);
    const unsigned char highest_blank = rule.trims ? ' ' : 0;
    const bool is_bare =
        static_cast<unsigned char>(*begin) > highest_blank && static_cast<unsigned char>(end[-1]) > highest_blank;
    return HWY_LIKELY(is_bare) ? copy_plain(begin, end, out) : nullptr;
}

/// Looks only at the cells that are not empty. An empty cell ends where the previous cell ends.
HWY_INLINE std::size_t copy_sparse_strings(const cells& column, const string_rules rule, string_sink& sink) {
    const tile_bounds tile{column};
    char* const bytes = sink.bytes;
    char* out = bytes + sink.offsets[0];
    per_cell<std::uint32_t> ends;
    ends.fill(0);
    std::size_t done = column.count;
    for (std::uint64_t rest = every_cell(column) & ~tile.empty; rest != 0; rest &= rest - 1) {
        const auto row = static_cast<std::size_t>(std::countr_zero(rest));
        const char* const begin = tile.text + tile.begin[row];
        out = copy_cell(begin, begin + tile.length[row], rule, out);
        if (out == nullptr) {
            done = row;
            break;
        }
        ends[row] = static_cast<std::uint32_t>(out - bytes);
    }
    auto end = static_cast<std::uint32_t>(sink.offsets[0]);
    std::int32_t* const offsets = sink.offsets + 1;
    HWY_UNROLL(8)
    for (std::size_t row = 0; row < done; ++row)
        offsets[row] = static_cast<std::int32_t>(end = std::max(end, ends[row]));
    sink.empty |= tile.empty;
    return done;
}

/// Returns whether several of the first cells are empty. A branch on emptiness would then often be mispredicted.
HWY_INLINE bool seems_sparse(const cells& column) {
    int empty = 0;
    for (std::size_t row = 0; row < 4; ++row)
        empty += cell_at<false>(column.text, column.ends, column.rows[row]).empty ? 1 : 0;
    return empty >= 2;
}

inline std::size_t copy_strings(const cells& column, std::size_t from, const string_rules& rules, string_sink& sink) {
    if (from == 0 && column.count >= 16 && seems_sparse(column)) return copy_sparse_strings(column, rules, sink);
    const cells local = column; // The stores below cannot alias these copies.
    const string_rules rule = rules;
    const string_sink start = sink;
    char* out = start.bytes + start.offsets[from];
    std::uint64_t empty = 0;
    std::size_t row = from;
    for (; row < local.count; ++row) {
        const cell at = cell_at<false>(local.text, local.ends, local.rows[row]);
        if (HWY_UNLIKELY(at.empty)) {
            empty |= std::uint64_t{1} << row;
        } else if (out = copy_cell(at.begin, at.end, rule, out); HWY_UNLIKELY(out == nullptr)) {
            break;
        }
        start.offsets[row + 1] = static_cast<std::int32_t>(out - start.bytes);
    }
    sink.empty |= empty;
    return row;
}
