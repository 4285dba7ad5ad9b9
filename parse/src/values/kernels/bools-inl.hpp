// Converts bools. The reference is convert_value(). Included by kernels.cpp for each target.

/// Returns a bit for each cell of a step whose text is `word`, in any letter case if `fold` is 0x20.
HWY_INLINE std::uint64_t cells_equal_to(std::string_view word, std::uint64_t fold, longs heads, longs lengths) {
    std::uint64_t wanted = 0;
    std::uint64_t folded = 0;
    std::uint64_t in_word = 0;
    HWY_UNROLL(8)
    for (std::size_t at = 0; at < word.size(); ++at) {
        wanted |= static_cast<std::uint64_t>(word[at]) << (8 * at);
        folded |= fold << (8 * at);
        in_word |= std::uint64_t{0xFF} << (8 * at);
    }
    const longs text = hn::And(hn::Or(heads, each_long(folded)), each_long(in_word));
    return bits(long_tag{}, hn::And(hn::Eq(text, each_long(wanted)), hn::Eq(lengths, each_long(word.size()))));
}

// text      True,12,F      the first eight bytes of a cell
// folded    true,12,F      bit 5 of a letter is its case
// masked    true           compared with each word at once, along with the cell's length
//
/// `out` is one word, with a bit for each cell that is true. With `Letters`, which is for a column whose type was
/// given, 1, 0, t and f are accepted too.
template <bool Letters, bool MayBeQuoted>
cell_masks convert_bools(const cells& column, void* out) {
    constexpr std::uint64_t any_case = 0x20;
    tile_bounds tile{column};
    if constexpr (MayBeQuoted) tile.drop_quotes();
    cell_words heads;
    fetch_words(tile.text, tile.begin, tile.count, heads);
    std::uint64_t trues = 0;
    std::uint64_t falses = 0;
    for (std::size_t row = 0; row < tile.count; row += step_cells) {
        const longs head = load_longs(heads, row);
        const longs length = load_longs(tile.length, row);
        trues |= cells_equal_to("true", any_case, head, length) << row;
        falses |= cells_equal_to("false", any_case, head, length) << row;
        if constexpr (Letters) {
            trues |= (cells_equal_to("1", 0, head, length) | cells_equal_to("t", any_case, head, length)) << row;
            falses |= (cells_equal_to("0", 0, head, length) | cells_equal_to("f", any_case, head, length)) << row;
        }
    }
    *static_cast<std::uint64_t*>(out) = trues & every_cell(column);
    return {tile.empty, every_cell(column) & ~(trues | falses | tile.empty)};
}
