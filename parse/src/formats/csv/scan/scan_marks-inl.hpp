// The scanner for a grammar that is not simple, 64 bytes a step. Its reference is scan_scalar().
// Included by scan_kernel.cpp for each target.

/// Returns the bits of `runs` from each of `starts` to the end of its run. Adding a start bit carries through exactly
/// those bits.
HWY_INLINE std::uint64_t runs_from(std::uint64_t starts, std::uint64_t runs) {
    return runs & (~(runs + (starts & runs)) | starts);
}

// runs      .111..1111.
// result    .1.1..1.1..
HWY_INLINE std::uint64_t every_other(std::uint64_t runs) {
    constexpr std::uint64_t even = 0x5555555555555555;
    const std::uint64_t from_even = runs_from(runs & ~(runs << 1U) & even, runs);
    return (from_even & even) | (runs & ~from_even & ~even);
}

template <splitting Kind, bool HasEscape>
class mark_scanner {
public:
    HWY_INLINE mark_scanner(const csv_grammar& grammar, const char* text, std::uint32_t from,
                            const scan_progress& progress)
        : quotes_{grammar.quote}, escapes_{grammar.escape.value_or(0)},
          delimiter_ends_{byte_test{Kind == splitting::long_delimiter ? grammar.long_delimiter.rbegin()[1] : '\0'},
                          byte_test{grammar.delimiter_text().back()}},
          mark_{grammar.delimiter_text()}, now_{progress}, has_quotes_{grammar.has_quotes()},
          skips_blanks_{grammar.quote_may_follow_blanks() && Kind != splitting::blanks},
          has_end_mark_{grammar.dump == dump_kind::postgres},
          return_filter_{grammar.returns_are_text ? 0 : ~std::uint64_t{0}},
          feed_filter_{grammar.feeds_are_text ? 0 : ~std::uint64_t{0}},
          escape_filter_{grammar.escapes_in_quotes_only ? 0 : ~std::uint64_t{0}},
          after_return_{text[from - 1] == '\r' ? 1U : 0U},
          in_quotes_{0 - (is(scan_state::quoted) | is(scan_state::escaped_quoted))},
          after_closing_{is(scan_state::after_quote)},
          after_escape_{is(scan_state::escaped_quoted) | is(scan_state::escaped_unquoted)},
          after_record_{is(scan_state::record_start)}, in_indent_{is(scan_state::indent)},
          at_field_start_{after_record_ | in_indent_ | is(scan_state::field_start)},
          met_quotes_{in_quotes_ | after_closing_} {}

    /// Takes the word at `at`, of which `size` bytes are text, and writes its entries. The bytes after the text are
    /// zeros.
    HWY_INLINE std::uint32_t* step(const char* word, std::uint32_t at, unsigned size, std::uint32_t* ends) {
        valid_ = ~std::uint64_t{0} >> (64 - size);
        last_ = size - 1;
        for (std::size_t part = 0; part < 64; part += wide_bytes)
            all_bytes_ = hn::Or(all_bytes_, load(wide_tag{}, word + part));
        const std::uint64_t escaped = HasEscape ? find_escaped(word) : 0;
        // Where escapes count only inside quotes, an escaped separator is already hidden by the quotes.
        const std::uint64_t hidden = escaped & escape_filter_;
        const std::uint64_t active = valid_ & ~hidden;
        const std::uint64_t line_ends = find_line_ends(word, active);
        const std::uint64_t delimiters = find_delimiters(word, hidden) & active;
        const std::uint64_t quotes = has_quotes_ ? find_in_word(word, quotes_) & valid_ & ~escaped : 0;
        met_quotes_ |= quotes; // Sticky, so that the branches on it are predictable.

        const std::uint64_t was_at_field_start = at_field_start_;
        const std::uint64_t field_starts = find_field_starts(word, delimiters | line_ends);
        const std::uint64_t inside = met_quotes_ != 0 ? find_inside(quotes, field_starts) : 0;
        const std::uint64_t record_ends = line_ends & ~inside;
        std::uint64_t entries = delimiters & ~inside;
        if constexpr (Kind == splitting::blanks) {
            const std::uint64_t firsts = find_later_fields(entries, record_ends, was_at_field_start);
            *ends = at - 1;
            ends += firsts & 1U;
            entries = firsts >> 1U;
        }
        now_.record_ends += static_cast<std::uint32_t>(std::popcount(record_ends));
        after_record_ = last_bit(record_ends);
        return write_positions(entries | record_ends, at, ends);
    }

    HWY_INLINE void finish(scan_progress& progress) const {
        progress = now_;
        progress.seen |= (is_ascii(all_bytes_) ? 0 : seen::non_ascii) | (escaped_points_ != 0 ? seen::end_mark : 0);
        if (in_quotes_ != 0) {
            progress.state = after_escape_ != 0 ? scan_state::escaped_quoted : scan_state::quoted;
        } else if ((after_escape_ & escape_filter_) != 0 || after_closing_ != 0) {
            progress.state = after_escape_ != 0 ? scan_state::escaped_unquoted : scan_state::after_quote;
        } else if (after_record_ != 0 || in_indent_ != 0) {
            progress.state = after_record_ != 0 ? scan_state::record_start : scan_state::indent;
        } else {
            progress.state = at_field_start_ != 0 ? scan_state::field_start : scan_state::unquoted;
        }
    }

private:
    [[nodiscard]] HWY_INLINE std::uint64_t is(scan_state state) const { return now_.state == state ? 1U : 0U; }
    [[nodiscard]] HWY_INLINE std::uint64_t last_bit(std::uint64_t mask) const { return mask >> last_ & 1U; }

    // text       a\\\,b
    // escapes    .1.1..
    // escaped    ..1.1.
    HWY_INLINE std::uint64_t find_escaped(const char* word) {
        const std::uint64_t escapes = every_other(find_in_word(word, escapes_) & ~after_escape_);
        const std::uint64_t escaped = (escapes << 1U | after_escape_) & valid_;
        after_escape_ = last_bit(escapes);
        if (has_end_mark_) escaped_points_ |= escaped & find_in_word(word, byte_test{'.'});
        return escaped;
    }

    /// Finds the line ends that end records. It also counts lines as an editor does, including line ends that are text.
    HWY_INLINE std::uint64_t find_line_ends(const char* word, std::uint64_t active) {
        const std::uint64_t returns = find_in_word(word, byte_test{'\r'});
        const std::uint64_t feeds = find_in_word(word, byte_test{'\n'});
        const std::uint64_t counted = returns | (feeds & ~(returns << 1U | after_return_));
        now_.lines += static_cast<std::uint32_t>(std::popcount(counted & valid_));
        const std::uint64_t ending_returns = returns & return_filter_ & active;
        const std::uint64_t after_ending_return = ending_returns << 1U | (after_return_ & after_record_);
        after_return_ = last_bit(returns);
        return ending_returns | (feeds & active & (feed_filter_ | after_ending_return));
    }

    HWY_INLINE std::uint64_t find_delimiters(const char* word, std::uint64_t escaped) {
        if constexpr (Kind == splitting::one_byte) return find_in_word(word, delimiter_ends_.second);
        if constexpr (Kind == splitting::blanks) return find_in_word(word, blank_test{});
        return find_long_delimiters(word, escaped);
    }

    // text       a||||b|||c
    // matches    ..111..11.    at their last bytes
    // result     ..1.1..1..    without those that overlap an earlier one
    HWY_INLINE std::uint64_t find_long_delimiters(const char* word, std::uint64_t escaped) {
        const auto reach = static_cast<unsigned>(mark_.size() - 1);
        // Only the first byte of a match can be escaped, since a delimiter holds no escape.
        std::uint64_t matches = valid_ & ~(escaped << reach) & ~std::uint64_t{0} << (reach - now_.free_bytes);
        matches &= find_in_word(word, delimiter_ends_);
        for (unsigned back = 2; back <= reach; ++back)
            matches &= find_in_word(word - back, byte_test{mark_[reach - back]});
        matches = reach == 1 ? every_other(matches) : without_overlaps(matches, reach);

        const std::uint64_t taken = matches | escaped;
        const unsigned free =
            taken != 0 ? last_ + static_cast<unsigned>(std::countl_zero(taken)) - 63 : now_.free_bytes + last_ + 1;
        now_.free_bytes = static_cast<std::uint8_t>(std::min(free, reach));
        return matches;
    }

    static HWY_INLINE std::uint64_t without_overlaps(std::uint64_t matches, unsigned reach) {
        std::uint64_t shadows = 0;
        for (unsigned later = 1; later <= reach; ++later) shadows |= matches << later;
        if ((matches & shadows) == 0) return matches;
        std::uint64_t kept = 0;
        while (matches != 0) {
            const std::uint64_t first = matches & (0 - matches);
            kept |= first;
            matches &= 0 - (first << 1U << reach);
        }
        return kept;
    }

    /// Returns the positions at which a quote would open a field, provided that they are outside quotes.
    HWY_INLINE std::uint64_t find_field_starts(const char* word, std::uint64_t separators) {
        if (skips_blanks_ && (met_quotes_ != 0 || word[last_] == ' ' || word[last_] == '\t'))
            separators |= runs_from(separators << 1U | at_field_start_, find_in_word(word, blank_test{}));
        const std::uint64_t starts = separators << 1U | at_field_start_;
        at_field_start_ = last_bit(separators);
        return starts;
    }

    /// Works as word_scanner::find_inside() does, which has a diagram.
    HWY_INLINE std::uint64_t find_inside(std::uint64_t quotes, std::uint64_t field_starts) {
        for (;;) {
            const std::uint64_t inside = prefix_xor(quotes) ^ in_quotes_;
            const std::uint64_t closing = quotes & ~inside;
            const std::uint64_t misplaced = quotes & inside & ~(closing << 1U | after_closing_ | field_starts);
            if (HWY_LIKELY(misplaced == 0)) {
                in_quotes_ = 0 - last_bit(inside);
                after_closing_ = last_bit(closing);
                at_field_start_ &= ~in_quotes_;
                return inside;
            }
            quotes ^= misplaced & (0 - misplaced);
        }
    }

    // text       __a__b_c__$    with _ for a blank and $ for a line end
    // gaps       ...11.1.11.    blanks that are no indent
    // result     .....1.1...    the first bytes of all fields but a record's first
    HWY_INLINE std::uint64_t find_later_fields(std::uint64_t blanks, std::uint64_t record_ends,
                                               std::uint64_t was_at_field_start) {
        const std::uint64_t was_at_line_start = after_record_ | in_indent_;
        const std::uint64_t indents = runs_from(record_ends << 1U | was_at_line_start, blanks);
        const std::uint64_t gaps = blanks & ~indents;
        in_indent_ = last_bit(indents);
        return (gaps << 1U | (was_at_field_start & ~was_at_line_start)) & ~(blanks | record_ends) & valid_;
    }

    byte_test quotes_, escapes_;
    pair_test delimiter_ends_;
    wide all_bytes_ = hn::Zero(wide_tag{});
    std::string_view mark_;
    scan_progress now_;
    bool has_quotes_, skips_blanks_, has_end_mark_;
    std::uint64_t return_filter_, feed_filter_, escape_filter_;
    // These are carried over from the last byte of the previous word.
    std::uint64_t after_return_, in_quotes_, after_closing_, after_escape_, after_record_, in_indent_, at_field_start_;
    std::uint64_t met_quotes_, escaped_points_ = 0;
    std::uint64_t valid_ = 0; ///< The bytes of this word that are text.
    unsigned last_ = 0;       ///< The position of the last valid byte.
};

template <splitting Kind, bool HasEscape>
std::uint32_t* scan_marks_of(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                             scan_progress& progress, std::uint32_t* ends) {
    mark_scanner<Kind, HasEscape> scanner{grammar, text, from, progress};
    std::uint32_t at = from;
    for (; to - at >= 64; at += 64) ends = scanner.step(text + at, at, 64, ends);
    if (at != to) {
        constexpr std::size_t before = csv_grammar::longest_mark_bytes;
        std::array<char, before + 64> rest{};
        std::memcpy(rest.data(), text + at - before, before + (to - at));
        ends = scanner.step(rest.data() + before, at, to - at, ends);
    }
    scanner.finish(progress);
    return ends;
}

template <splitting Kind>
constexpr std::array<scan_function*, 2> mark_scanners{scan_marks_of<Kind, false>, scan_marks_of<Kind, true>};

inline std::uint32_t* scan_marks(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                                 scan_progress& progress, std::uint32_t* ends) {
    const auto& scanners = grammar.splits_at_blanks         ? mark_scanners<splitting::blanks>
                           : grammar.long_delimiter.empty() ? mark_scanners<splitting::one_byte>
                                                            : mark_scanners<splitting::long_delimiter>;
    return scanners[grammar.escape ? 1 : 0](grammar, text, from, to, progress, ends);
}
