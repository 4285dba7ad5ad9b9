// Joins cells into rows. The reference is join_rows_plainly(). Included by kernels.cpp for each target.

/// Copies in steps of 32 bytes, and what comes next overwrites the excess.
HWY_INLINE char* copy_cell(const char* bytes, printed_cell cell, char* out) {
    constexpr std::size_t step = 32;
    std::size_t done = 0;
    do {
        for (std::size_t lane = 0; lane < step; lane += text_bytes)
            copy_vector(bytes + cell.at + done + lane, out + done + lane);
        done += step;
    } while (HWY_UNLIKELY(done < cell.size));
    return out + cell.size;
}

template <bool SingleSeparator>
HWY_INLINE char* join(const join_request asked, const char* base, char* out) {
    const char separator = asked.part_bytes[0];
    const printed_cell* const last_part = &asked.parts.back();
    for (std::size_t row = 0; row < asked.rows; ++row) {
        char* const begin = out;
        std::size_t cell = row;
        for (const printed_cell* part = asked.parts.data(); part != last_part; ++part, cell += asked.rows) {
            if constexpr (!SingleSeparator) out = copy_cell(asked.part_bytes, *part, out);
            out = copy_cell(asked.cell_bytes, asked.cells[cell], out);
            if constexpr (SingleSeparator) *out++ = separator;
        }
        out = copy_cell(asked.part_bytes, *last_part, SingleSeparator ? out - 1 : out);
        if (asked.joined != nullptr)
            asked.joined[row] = {static_cast<std::size_t>(begin - base), static_cast<std::size_t>(out - begin)};
    }
    return out;
}

inline char* rows(const join_request& asked, const char* base, char* out) {
    return asked.has_single_separator ? join<true>(asked, base, out) : join<false>(asked, base, out);
}
