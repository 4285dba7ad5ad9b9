#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// These functions process short text eight bytes at a time in an ordinary register. Loads overlap instead of passing
// the text's end, so the text needs no padding and there are few branches on its length.
namespace millrace::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint64_t each_byte = 0x0101010101010101;

template <std::unsigned_integral Word>
std::uint64_t load_word(const char* at) noexcept {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
}

/// Loads one to eight bytes into the low end of a word.
inline std::uint64_t load_short(const char* at, std::size_t size) noexcept {
    if (size >= 4) return load_word<std::uint32_t>(at) | load_word<std::uint32_t>(at + size - 4) << 8 * (size - 4);
    const auto byte = [at](std::size_t index) { return load_word<std::uint8_t>(at + index) << 8 * index; };
    return byte(0) | byte(size / 2) | byte(size - 1);
}

/// Bit n of the result is set if byte n of `word` is `mark`.
inline std::uint64_t matches_in(std::uint64_t word, char mark) noexcept {
    constexpr std::uint64_t low_bits = each_byte * 0x7F;
    word ^= each_byte * static_cast<unsigned char>(mark);
    const std::uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
    return zeros * 0x0002040810204081 >> 56U;
}

/// Bit n of the result is set if byte n of `text` is `mark`. Only the first 64 bytes are searched.
inline std::uint64_t matches_in(std::string_view text, char mark) noexcept {
    std::uint64_t bits = 0;
#ifdef __SSE2__
    if (text.size() >= 16) {
        const __m128i marks = _mm_set1_epi8(mark);
        for (std::size_t part = 0; part < 4; ++part) {
            const std::size_t at = std::min(part * 16, text.size() - 16);
            const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at));
            bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, marks))) << at;
        }
        return bits;
    }
#endif
    for (std::size_t at = 0; at < std::min<std::size_t>(text.size(), 64); at += 8) {
        const std::size_t size = std::min<std::size_t>(text.size() - at, 8);
        bits |= (matches_in(load_short(text.data() + at, size), mark) & ((1U << size) - 1)) << at;
    }
    return bits;
}

/// Folds one to eight digits: "12345678" -> 12 34 56 78 -> 1234 5678 -> 12345678. Returns false if a byte is not a
/// digit.
inline bool fold_digits(std::uint64_t word, std::size_t size, std::uint64_t& value) noexcept {
    word = (word ^ each_byte * '0') << 8 * (8 - size);
    const bool valid = (((word + each_byte * 0x76) | word) & each_byte * 0x80) == 0;
    word = (word * (10 * 256 + 1) >> 8U) & 0x00FF00FF00FF00FF;
    word = (word * (100 * 65536 + 1) >> 16U) & 0x0000FFFF0000FFFF;
    value = word * (10'000 * (std::uint64_t{1} << 32U) + 1) >> 32U;
    return valid;
}

/// Parses one to sixteen digits into `value`. Returns false for any other text.
[[gnu::always_inline]] inline bool short_digits(std::string_view text, std::uint64_t& value) noexcept {
    if (text.size() - 1 < 8) return fold_digits(load_short(text.data(), text.size()), text.size(), value);
    std::uint64_t low = 0;
    if (text.size() - 1 >= 16 || !fold_digits(load_word<std::uint64_t>(text.data()), text.size() - 8, value) ||
        !fold_digits(load_word<std::uint64_t>(&text[text.size() - 8]), 8, low))
        return false;
    value = value * 100'000'000 + low;
    return true;
}

} // namespace millrace::detail
