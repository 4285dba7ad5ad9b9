// The scanner for a simple grammar, 64 bytes a step. Its reference is scan_scalar().
// Included by scan_kernel.cpp for each target.

struct word_masks {
    std::uint64_t delimiters = 0;
    std::uint64_t quotes = 0;
    std::uint64_t returns = 0;
    std::uint64_t feeds = 0;
};

class word_scanner {
public:
    HWY_INLINE word_scanner(const csv_grammar& grammar, const char* text, std::uint32_t from, scan_state state)
        : grammar_{grammar}, text_{text}, from_{from}, starts_at_field_{state <= scan_state::field_start},
          in_quotes_{state == scan_state::quoted ? ~std::uint64_t{0} : 0}, after_separator_{starts_at_field_ ? 1U : 0U},
          after_closing_{state == scan_state::after_quote ? 1U : 0U}, after_return_{text[from - 1] == '\r' ? 1U : 0U},
          quote_filter_{grammar.quoting == quoting::none ? 0 : ~std::uint64_t{0}},
          met_quotes_{in_quotes_ | after_closing_} {
        if (state == scan_state::field_start && grammar.is_blank(text[from - 1]) && text[from] == '"')
            flags_ |= seen::irregular;
    }

    /// Takes the word at `at`, of which `size` bytes are text, and returns its separators outside quotes.
    HWY_INLINE std::uint64_t step(const word_masks& masks, std::uint32_t at, unsigned size) {
        const std::uint64_t valid = ~std::uint64_t{0} >> (64 - size);
        const unsigned last = size - 1;
        const std::uint64_t line_ends = (masks.returns | masks.feeds) & valid;
        const std::uint64_t separators = (masks.delimiters & valid) | line_ends;
        lines_ += static_cast<std::uint32_t>(
            std::popcount(line_ends & ~(masks.feeds & (masks.returns << 1U | after_return_))));
        after_return_ = masks.returns >> last & 1U;

        const std::uint64_t quotes = masks.quotes & valid & quote_filter_;
        // The flag is sticky, so that the branch is predictable in a file that mixes quoted and bare fields.
        met_quotes_ |= quotes;
        const std::uint64_t inside = met_quotes_ != 0 ? find_inside(quotes, separators, valid, last, at) : 0;
        after_separator_ = separators >> last & 1U;
        record_ends_ += static_cast<std::uint32_t>(std::popcount(line_ends & ~inside));
        return separators & ~inside;
    }

    /// Takes whole words from `at` on, advancing `at`, for as long as the words are tidy. Most files are tidy
    /// throughout.
    HWY_INLINE std::uint32_t* take_tidy_words(std::uint32_t& at, std::uint32_t to, std::uint32_t* ends,
                                              wide& all_bytes) {
        // The tidy loop does not note quoted fields, so it takes quotes only after a quoted field has been seen.
        if (after_return_ != 0 || (opened_ == 0 && (in_quotes_ | after_closing_) != 0)) return ends;
        tidy_run run{at,       ends, in_quotes_, after_closing_, ~(after_separator_ | after_closing_ | in_quotes_) & 1U,
                     all_bytes};
        const char quote = quote_filter_ != 0 ? '"' : '\r';
        (opened_ != 0 ? scan_tidy_words<true> : scan_tidy_words<false>)(text_, to, grammar_.delimiter, quote, run);
        if (run.at == at) return ends;
        at = run.at;
        all_bytes = run.all_bytes;
        in_quotes_ = run.in_quotes;
        after_closing_ = run.after_quote & ~run.in_quotes;
        after_separator_ = grammar_.is_separator(text_[at - 1]) ? 1U : 0U;
        doubled_ |= run.doubled;
        lines_ += run.lines;
        record_ends_ += run.record_ends;
        return run.ends;
    }

    HWY_INLINE void finish(std::uint32_t to, scan_progress& progress) const {
        progress.lines += lines_;
        progress.record_ends += record_ends_;
        progress.seen |= flags_ | (opened_ != 0 ? seen::quotes : 0) | (doubled_ != 0 ? seen::doubled : 0) |
                         (trailing_ != 0 ? seen::irregular : 0);
        if (in_quotes_ != 0) {
            progress.state = scan_state::quoted;
        } else if (after_closing_ != 0) {
            progress.state = scan_state::after_quote;
        } else if (is_line_end(text_[to - 1])) {
            progress.state = scan_state::record_start;
        } else {
            progress.state = is_field_start(to) ? scan_state::field_start : scan_state::unquoted;
        }
    }

private:
    // text        a,"b,c",6" x,d
    // quotes      ..1...1..1....
    // inside      ..1111...11111    prefix xor of quotes
    // may_open    1.1..1.11.1..1    after a separator or a closing quote
    // misplaced   .........1....    opens a field elsewhere: it is text, so drop it and count again
    HWY_INLINE std::uint64_t find_inside(std::uint64_t quotes, std::uint64_t separators, std::uint64_t valid,
                                         unsigned last, std::uint32_t at) {
        std::uint64_t field_starts = separators << 1U | after_separator_;
        for (;;) {
            const std::uint64_t inside = prefix_xor(quotes) ^ in_quotes_;
            const std::uint64_t closing = quotes & ~inside;
            const std::uint64_t after_closing = closing << 1U | after_closing_;
            const std::uint64_t opening = quotes & inside & ~after_closing;
            const std::uint64_t misplaced = opening & ~field_starts;
            if (HWY_LIKELY(misplaced == 0)) {
                opened_ |= opening;
                doubled_ |= after_closing & quotes;
                trailing_ |= after_closing & valid & ~(quotes | separators);
                in_quotes_ = 0 - (inside >> last & 1U);
                after_closing_ = closing >> last & 1U;
                return inside;
            }
            const std::uint64_t first = misplaced & (0 - misplaced);
            if (is_field_start(at + static_cast<std::uint32_t>(std::countr_zero(first)))) {
                field_starts |= first;
                flags_ |= seen::irregular;
            } else {
                quotes ^= first;
                flags_ |= seen::stray;
            }
        }
    }

    /// Whether nothing but skipped blanks stands between a separator and `at`, which must be outside quotes.
    [[nodiscard]] HWY_INLINE bool is_field_start(std::uint32_t at) const {
        while (at > from_ && grammar_.is_blank(text_[at - 1]) && grammar_.quote_may_follow_blanks()) --at;
        return at == from_ ? starts_at_field_ : grammar_.is_separator(text_[at - 1]);
    }

    const csv_grammar& grammar_;
    const char* text_;
    std::uint32_t from_;
    bool starts_at_field_;
    std::uint64_t in_quotes_, after_separator_, after_closing_, after_return_; // Carried from the last byte.
    std::uint64_t quote_filter_, met_quotes_;
    std::uint64_t opened_ = 0, doubled_ = 0, trailing_ = 0;
    std::uint32_t lines_ = 0, record_ends_ = 0;
    unsigned flags_ = 0;
};

HWY_INLINE word_masks classify(const char* word, wide delimiter, wide& all_bytes) {
    const wide_tag tag;
    word_masks masks;
    for (std::size_t at = 0; at < 64; at += wide_bytes) {
        const wide bytes = load(tag, word + at);
        masks.delimiters |= bits(tag, hn::Eq(bytes, delimiter)) << at;
        masks.quotes |= bits(tag, hn::Eq(bytes, splat(tag, '"'))) << at;
        masks.returns |= bits(tag, hn::Eq(bytes, splat(tag, '\r'))) << at;
        masks.feeds |= bits(tag, hn::Eq(bytes, splat(tag, '\n'))) << at;
        all_bytes = hn::Or(all_bytes, bytes);
    }
    return masks;
}

inline std::uint32_t* scan_words(const csv_grammar& grammar, const char* text, std::uint32_t from, std::uint32_t to,
                                 scan_progress& progress, std::uint32_t* ends) {
    if (from == to) return ends;
    const wide_tag tag;
    const wide delimiter = splat(tag, grammar.delimiter);
    wide all_bytes = hn::Zero(tag);
    word_scanner scanner{grammar, text, from, progress.state};
    std::uint32_t at = from;
    // Untidy words tend to come together, so after one of them the general step takes a whole run of words.
    for (std::uint32_t words = 1; to - at >= 64; words = 64) {
        for (const std::uint32_t until = at + 64 * std::min(words, (to - at) / 64); at != until; at += 64)
            ends = write_positions(scanner.step(classify(text + at, delimiter, all_bytes), at, 64), at, ends);
        ends = scanner.take_tidy_words(at, to, ends, all_bytes);
    }
    if (at != to) {
        std::array<char, 64> rest{}; // Zeros past the end, so that old bytes there do not count as non-ASCII.
        std::memcpy(rest.data(), text + at, to - at);
        ends = write_positions(scanner.step(classify(rest.data(), delimiter, all_bytes), at, to - at), at, ends);
    }
    scanner.finish(to, progress);
    if (!is_ascii(all_bytes)) progress.seen |= seen::non_ascii;
    return ends;
}
