// Quotes and escapes text. The references are in strings.cpp. Included by kernels.cpp for each target.
//
// Whole vectors are copied, and what comes next overwrites the excess. After a byte that needs more than a
// copy, the next vector starts right behind it:
//
// text   say "ok" now
// out    say ""            then   ok""   then    now

using text_tag = hn::CappedTag<std::uint8_t, 32>;
using text_vector = hn::Vec<text_tag>;
constexpr std::size_t text_bytes = hn::MaxLanes(text_tag{});

HWY_INLINE text_vector copy_vector(const char* from, char* out) {
    const text_vector bytes = load(text_tag{}, from);
    hn::StoreU(bytes, text_tag{}, reinterpret_cast<std::uint8_t*>(out));
    return bytes;
}

HWY_INLINE hn::Mask<text_tag> equal_to(text_vector bytes, char byte) { return hn::Eq(bytes, splat(text_tag{}, byte)); }

/// Returns one bit for each of the first `count` lanes that is set.
HWY_INLINE std::uint64_t first_bits(hn::Mask<text_tag> mask, std::size_t count) {
    return bits(text_tag{}, mask) & ((std::uint64_t{1} << count) - 1);
}

/// Returns whether a vector can be loaded from anywhere in a string.
HWY_INLINE bool is_padded(string_run strings, std::size_t index) {
    return static_cast<std::size_t>(strings.offsets[index + 1]) + text_bytes <= strings.readable_bytes;
}

HWY_INLINE char* copy_as_json(std::string_view text, char* out) {
    const char* from = text.data();
    const char* const end = from + text.size();
    *out++ = '"';
    do {
        const std::size_t count = std::min(static_cast<std::size_t>(end - from), text_bytes);
        const text_vector bytes = copy_vector(from, out);
        const auto controls = hn::Or(hn::Eq(hn::And(bytes, splat(text_tag{}, '\xE0')), hn::Zero(text_tag{})),
                                     hn::Or(equal_to(bytes, '\x7F'), equal_to(bytes, '\xC2')));
        const std::uint64_t odd =
            first_bits(hn::Or(controls, hn::Or(equal_to(bytes, '"'), equal_to(bytes, '\\'))), count);
        if (HWY_LIKELY(odd == 0)) {
            from += count;
            out += count;
            continue;
        }
        const int plain = std::countr_zero(odd);
        from += plain;
        out += plain;
        if (const char byte = *from; byte == '"' || byte == '\\' || byte == '\n') {
            *out++ = '\\';
            *out++ = byte == '\n' ? 'n' : byte;
            ++from;
        } else {
            const char* character = from; // The copy lets `from` stay in a register.
            out = print_json_character(character, end, out);
            from = character;
        }
    } while (from != end);
    *out = '"';
    return out + 1;
}

inline char* json_strings(const string_run strings, const print_target to) {
    char* out = to.out;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const begin = out;
        const std::string_view text = strings[index];
        out = HWY_LIKELY(is_padded(strings, index)) ? copy_as_json(text, out) : print_json_string(text, out);
        to.cells[index] = to.cell(begin, out);
    }
    return out;
}

/// Doubles the quotes, and sets `needs_quotes` if the text holds a quote, a line end or a mark.
HWY_INLINE char* copy_as_field(std::string_view text, std::array<char, 4> marks, char* out, bool& needs_quotes) {
    const char* from = text.data();
    const char* const end = from + text.size();
    std::uint64_t structure = 0;
    do {
        const std::size_t count = std::min(static_cast<std::size_t>(end - from), text_bytes);
        const text_vector bytes = copy_vector(from, out);
        const auto is_mark = hn::Or(hn::Or(equal_to(bytes, marks[0]), equal_to(bytes, marks[1])),
                                    hn::Or(equal_to(bytes, marks[2]), equal_to(bytes, marks[3])));
        const std::uint64_t quotes = first_bits(equal_to(bytes, '"'), count);
        structure |= quotes | first_bits(hn::Or(is_mark, hn::Or(equal_to(bytes, '\n'), equal_to(bytes, '\r'))), count);
        if (HWY_LIKELY(quotes == 0)) {
            from += count;
            out += count;
            continue;
        }
        const int with_quote = std::countr_zero(quotes) + 1;
        from += with_quote;
        out += with_quote;
        *out++ = '"';
    } while (from != end);
    needs_quotes = needs_quotes || structure != 0;
    return out;
}

inline char* fields(const field_quoting& rules, const string_run strings, const print_target to,
                    std::string_view& formula) {
    const std::array<char, 4> marks = rules.marks();
    const bool always = rules.always();
    char* out = to.out;
    for (std::size_t index = 0; index < to.cells.size(); ++index) {
        char* const begin = out;
        const std::string_view text = strings[index];
        if (HWY_UNLIKELY(!is_padded(strings, index) || (!text.empty() && !rules.has_plain_start(text)))) {
            out = rules.print(text, out, formula);
            to.cells[index] = to.cell(begin, out);
            continue;
        }
        // The quotes are always written, and the cell leaves them out if they are not needed.
        bool quoted = always || text.empty() || text.back() == ' ' || text.back() == '\t';
        *out = '"';
        out = copy_as_field(text, marks, out + 1, quoted);
        *out++ = '"';
        const std::ptrdiff_t left_out = quoted ? 0 : 1;
        to.cells[index] = to.cell(begin + left_out, out - left_out);
    }
    return out;
}
