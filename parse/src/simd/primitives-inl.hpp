// The kernels are written in these few vector steps. Each file of kernels includes this header for each target.

using wide_tag = hn::CappedTag<std::uint8_t, 64>;
using wide = hn::Vec<wide_tag>;
[[maybe_unused]] constexpr std::size_t wide_bytes = hn::MaxLanes(wide_tag{});

using narrow_tag = hn::Full128<std::uint8_t>;
using narrow = hn::Vec<narrow_tag>;

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const char* bytes) {
    return hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes));
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> splat(Tag tag, char byte) {
    return hn::Set(tag, static_cast<std::uint8_t>(byte));
}

/// Returns one bit for each lane.
template <class Tag>
HWY_INLINE std::uint64_t bits(Tag tag, hn::Mask<Tag> mask) {
    using packed = hwy::UnsignedFromSize<(hn::MaxLanes(Tag{}) + 7) / 8>;
    std::array<std::uint8_t, 8> bytes; // NOLINT(cppcoreguidelines-pro-type-member-init)
    hn::StoreMaskBits(tag, mask, bytes.data());
    packed result = 0;
    std::memcpy(&result, bytes.data(), sizeof result);
    return result;
}

[[maybe_unused]] HWY_INLINE bool is_ascii(wide bytes) {
    return hn::AllFalse(wide_tag{}, hn::TestBit(bytes, hn::Set(wide_tag{}, 0x80)));
}

/// Bit n of the result is the parity of bits 0 to n: a carry-less multiplication by all ones.
[[maybe_unused]] HWY_INLINE std::uint64_t prefix_xor(std::uint64_t word) {
#if HWY_ARCH_X86 || defined(__ARM_FEATURE_AES)
    const hn::Full128<std::uint64_t> tag;
    return hn::GetLane(hn::CLMulLower(hn::Set(tag, word), hn::Set(tag, ~std::uint64_t{0})));
#else // Six shifts are quicker than Highway's emulation of the instruction.
    for (unsigned shift = 1; shift < 64; shift *= 2) word ^= word << shift;
    return word;
#endif
}

// text          a\\\"b\\c
// backslashes   .111..11.
// escaping      .1.1..1..     the first, the third and so on of each run
[[maybe_unused]] HWY_INLINE std::uint64_t escaping(std::uint64_t backslashes) {
    constexpr std::uint64_t even_places = 0x5555'5555'5555'5555;
    const std::uint64_t even_starts = backslashes & ~(backslashes << 1U) & even_places;
    // Adding a run's first bit carries through the run, and so clears the run.
    const std::uint64_t odd_runs = (backslashes + even_starts) & backslashes;
    return backslashes & (even_places ^ odd_runs);
}

/// Holds 32 zero bytes, and then 32 bytes of all ones.
constexpr std::array<std::uint8_t, 64> window = [] {
    std::array<std::uint8_t, 64> bytes{};
    for (std::size_t at = 32; at < bytes.size(); ++at) bytes[at] = 0xFF;
    return bytes;
}();

/// Returns all ones in the last `count` lanes. `count` is from -16 to 32.
[[maybe_unused]] HWY_INLINE narrow last_lanes(std::ptrdiff_t count) {
    return hn::LoadU(narrow_tag{}, window.data() + 16 + count);
}

/// Returns the 16 bytes that end at `end`, as digit values. Any other character comes out above 9.
[[maybe_unused]] HWY_INLINE narrow digits_before(const char* end) {
    return hn::Xor(load(narrow_tag{}, end - 16), splat(narrow_tag{}, '0'));
}

[[maybe_unused]] HWY_INLINE std::uint32_t non_digits(narrow values) {
    const narrow high_if_over_nine = hn::SaturatedAdd(values, hn::Set(narrow_tag{}, 0x76));
#if HWY_ARCH_X86
    return static_cast<std::uint32_t>(_mm_movemask_epi8(high_if_over_nine.raw));
#else
    return static_cast<std::uint32_t>(bits(narrow_tag{}, hn::TestBit(high_if_over_nine, hn::Set(narrow_tag{}, 0x80))));
#endif
}

/// Returns the number formed by 16 digit values. Each step joins neighbours:
///     1 2 3 4 5 6 7 8  ->  12 34 56 78  ->  1234 5678  ->  12345678
[[maybe_unused]] HWY_INLINE std::uint64_t fold_digits(narrow digits) {
#if HWY_ARCH_X86 // Highway has no multiply-add of bytes.
    const __m128i fours =
        _mm_madd_epi16(_mm_maddubs_epi16(digits.raw, _mm_set1_epi16(0x010A)), _mm_set1_epi32(0x00010064));
    const auto eights = static_cast<std::uint64_t>(
        _mm_cvtsi128_si64(_mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(0x00012710))));
    return (eights & 0xFFFFFFFFU) * 100'000'000 + (eights >> 32U);
#else
    std::array<std::uint64_t, 2> halves{};
    hn::StoreU(digits, narrow_tag{}, reinterpret_cast<std::uint8_t*>(halves.data()));
    for (std::uint64_t& half : halves) {
        half = (half * 10 + (half >> 8U)) & 0x00FF00FF00FF00FF;
        half = (half * 100 + (half >> 16U)) & 0x0000FFFF0000FFFF;
        half = (half * 10000 + (half >> 32U)) & 0xFFFFFFFF;
    }
    return halves[0] * 100'000'000 + halves[1];
#endif
}
