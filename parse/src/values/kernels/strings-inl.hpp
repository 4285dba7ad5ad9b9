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
        if (begin + plain >= end) return out + plain; // The closing quote, which is always there.
        begin += plain + 2;
        out += plain + 1;
    }
}

inline std::size_t copy_strings(const cells& column, std::size_t from, const string_rules& rules, string_sink& sink) {
    const cells local = column; // Copies, which the stores below cannot alias.
    const string_rules rule = rules;
    const string_sink start = sink;
    const unsigned char highest_blank = rule.trims ? ' ' : 0;
    char* out = start.bytes + start.offsets[from];
    std::uint64_t empty = 0;
    std::size_t row = from;
    for (; row < local.count; ++row) {
        const cell at = cell_at<false>(local.text, local.ends, local.rows[row]);
        if (HWY_UNLIKELY(rule.odd_lengths != 0) &&
            (rule.odd_lengths >> std::min<std::ptrdiff_t>(at.end - at.begin, 63) & 1U) != 0)
            break;
        if (at.empty) {
            empty |= std::uint64_t{1} << row;
        } else if (*at.begin == '"' && rule.quotes) {
            out = rule.doubled ? copy_unescaping(at.begin + 1, at.end - 1, out)
                               : copy_plain(at.begin + 1, at.end - 1, out);
        } else if (HWY_LIKELY(static_cast<unsigned char>(*at.begin) > highest_blank &&
                              static_cast<unsigned char>(at.end[-1]) > highest_blank)) {
            out = copy_plain(at.begin, at.end, out);
        } else {
            break;
        }
        start.offsets[row + 1] = static_cast<std::int32_t>(out - start.bytes);
    }
    sink.empty |= empty;
    return row;
}
