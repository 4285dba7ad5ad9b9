// These functions turn 64 bytes into a word of bits, and a word into positions. scan_kernel.cpp includes this file for
// each target.

/// A bit for each of the 64 bytes at `word` for which `test`, given their address, sets a lane.
template <class Test>
HWY_INLINE std::uint64_t find_in_word(const char* word, const Test& test) {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < 64; at += wide_bytes) found |= bits(wide_tag{}, test(word + at)) << at;
    return found;
}

struct byte_test {
    HWY_INLINE explicit byte_test(char byte) : wanted{splat(wide_tag{}, byte)} {}
    HWY_INLINE hn::Mask<wide_tag> operator()(const char* at) const { return hn::Eq(load(wide_tag{}, at), wanted); }
    wide wanted;
};

struct blank_test {
    HWY_INLINE hn::Mask<wide_tag> operator()(const char* at) const {
        return hn::Or(byte_test{' '}(at), byte_test{'\t'}(at));
    }
};

/// Matches at the second byte of a pair.
struct pair_test {
    HWY_INLINE hn::Mask<wide_tag> operator()(const char* at) const { return hn::And(first(at - 1), second(at)); }
    byte_test first, second;
};

/// For each byte value, the positions of its set bits.
constexpr std::array<std::array<std::uint8_t, 8>, 256> bit_positions = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (unsigned value = 0; value < table.size(); ++value) {
        std::size_t count = 0;
        for (std::uint8_t bit = 0; bit < 8; ++bit) {
            if ((value >> bit & 1U) != 0) table[value][count++] = bit;
        }
    }
    return table;
}();

/// Returns the position of the lowest set bit. The result for zero is unspecified, which saves g++ a branch.
HWY_INLINE std::uint32_t lowest_bit(std::uint64_t word) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
    return static_cast<std::uint32_t>(_tzcnt_u64(word));
#else
    return static_cast<std::uint32_t>(std::countr_zero(word | std::uint64_t{1} << 63U));
#endif
}

/// Writes `base` plus the position of each set bit. It writes more entries than it counts, so that
/// the number of bits rarely decides a branch.
HWY_INLINE std::uint32_t* write_positions(std::uint64_t word, std::uint32_t base, std::uint32_t* out) {
    const auto count = static_cast<std::size_t>(std::popcount(word));
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3_DL
    const hn::Full512<std::uint32_t> tag;
    wide packed{_mm512_maskz_compress_epi8(word, hn::Iota(wide_tag{}, 0).raw)};
    for (std::size_t done = 0;;
         packed = hn::BitCast(wide_tag{},
                              hn::Vec<decltype(tag)>{_mm512_maskz_alignr_epi32(0xFFFF, packed.raw, packed.raw, 4)})) {
        hn::StoreU(hn::Add(hn::PromoteTo(tag, hn::LowerHalf(hn::LowerHalf(packed))), hn::Set(tag, base)), tag,
                   out + done);
        done += 16;
        if (HWY_LIKELY(done >= count)) break;
    }
#else
    if (count <= 4) {
        for (std::size_t at = 0; at < 4; ++at, word &= word - 1) out[at] = base + lowest_bit(word);
        return out + count;
    }
    const hn::CappedTag<std::uint32_t, 8> tag;
    const hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
    auto offset = hn::Set(tag, base);
    std::uint32_t* next = out;
    HWY_UNROLL(8)
    for (unsigned shift = 0; shift < 64; shift += 8, offset = hn::Add(offset, hn::Set(tag, 8))) {
        const auto byte = static_cast<std::uint8_t>(word >> shift);
        for (std::size_t lane = 0; lane < 8; lane += hn::MaxLanes(tag)) {
            hn::StoreU(hn::Add(hn::PromoteTo(tag, hn::LoadU(byte_tag, bit_positions[byte].data() + lane)), offset), tag,
                       next + lane);
        }
        next += std::popcount(byte);
    }
#endif
    return out + count;
}

/// How a grammar separates its fields. A kernel is compiled for each kind.
enum class splitting : std::uint8_t { one_byte, long_delimiter, blanks };
