// Finds where a cell lies. Included by kernels.cpp for each target.

/// Holds a cell without its quotes. If the quotes are malformed, what is left is not a valid value.
struct cell {
    const char* begin;
    const char* end;
    bool empty; ///< The cell was empty before its quotes were taken off.
};

template <bool MayBeQuoted>
HWY_INLINE cell cell_at(const char* text, const std::uint32_t* ends, std::uint32_t row) {
    const std::uint32_t* entry = ends + row;
    const char* begin = text + entry[-1] + 1;
    const char* end = text + entry[0];
    const bool quoted = MayBeQuoted && *begin == '"';
    return {begin + (quoted ? 1 : 0), end - (quoted ? 1 : 0), begin == end};
}
