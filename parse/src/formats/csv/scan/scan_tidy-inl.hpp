// The scanner's shortest loop, for words that are tidy: they have no carriage return, and no quote next to
// plain text outside quotes. It keeps all its state in registers. Included by scan_kernel.cpp for each target.

struct tidy_run {
    std::uint32_t at;
    std::uint32_t* ends;
    std::uint64_t in_quotes, after_quote, after_plain; // Carried from the last byte.
    wide all_bytes;
    std::uint64_t doubled = 0;
    std::uint32_t lines = 0, record_ends = 0;
};

// text       a,"b,""c",d"e
// inside     ..111.11...11    prefix xor of quotes
// plain      1.........1..    neither inside, nor a quote, nor a separator
// untidy     ...........1.    a quote beside plain text
/// Scans until a word is not tidy. Without `Quotes`, any `quote` byte makes a word untidy.
template <bool Quotes>
HWY_NOINLINE void scan_tidy_words(const char* text, std::uint32_t to, char delimiter, char quote, tidy_run& state) {
    const wide_tag tag;
    const byte_test is_delimiter{delimiter};
    const byte_test is_quote{quote};
    const byte_test is_feed{'\n'};
    const byte_test is_return{'\r'};
    tidy_run run = state;
    for (const std::uint32_t until = to - (to - run.at) % 64; run.at != until; run.at += 64) {
        const char* const word = text + run.at;
        hn::Mask<wide_tag> untidy = hn::FirstN(tag, 0);
        for (std::size_t part = 0; part < 64; part += wide_bytes) {
            run.all_bytes = hn::Or(run.all_bytes, load(tag, word + part));
            untidy =
                hn::Or(untidy, Quotes ? is_return(word + part) : hn::Or(is_return(word + part), is_quote(word + part)));
        }
        if (!hn::AllFalse(tag, untidy)) break;
        const std::uint64_t feeds = find_in_word(word, is_feed);
        const std::uint64_t separators = find_in_word(word, is_delimiter) | feeds;
        std::uint64_t inside = 0;
        if constexpr (Quotes) {
            const std::uint64_t quotes = find_in_word(word, is_quote);
            inside = prefix_xor(quotes) ^ run.in_quotes;
            const std::uint64_t plain = ~(inside | quotes | separators);
            const std::uint64_t after_quotes = quotes << 1U | run.after_quote;
            if (((quotes & (plain << 1U | run.after_plain)) | (after_quotes & plain)) != 0) break;
            run.doubled |= after_quotes & quotes & inside;
            run.in_quotes = 0 - (inside >> 63U);
            run.after_quote = quotes >> 63U;
            run.after_plain = plain >> 63U;
        }
        run.lines += static_cast<std::uint32_t>(std::popcount(feeds));
        run.record_ends += static_cast<std::uint32_t>(std::popcount(feeds & ~inside));
        run.ends = write_positions(separators & ~inside, run.at, run.ends);
    }
    state = run;
}
