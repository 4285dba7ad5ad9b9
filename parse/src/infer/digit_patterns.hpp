#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace millrace::detail {

/// A small set of texts, in which texts that differ only in their digits count as one. A zero that starts a run of
/// digits is kept, since it may mark a code.
///
///     text      -20.507   0.05
///     pattern   -11.111   0.01
///
/// Each text must be followed by eight bytes that can be read. A long text, or one too many, is not added.
class digit_patterns {
public:
    [[nodiscard]] bool has(std::string_view text) const noexcept {
        return !patterns_.empty() && text.size() <= most_bytes && slots_[slot_of(pattern{text})] != 0;
    }

    void add(std::string_view text) {
        if (text.size() > most_bytes || patterns_.size() == slots_.size() / 2) return;
        const pattern added{text};
        std::uint8_t& slot = slots_[slot_of(added)];
        if (slot != 0) return;
        patterns_.push_back(added);
        slot = static_cast<std::uint8_t>(patterns_.size());
    }

private:
    static constexpr std::size_t most_bytes = 48;

    struct pattern {
        explicit pattern(std::string_view text) noexcept : size{text.size()}, hash{text.size()} {
            constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
            std::uint64_t follows_digit = 0;
            for (std::size_t at = 0; at < size; at += 8) {
                std::uint64_t bytes = 0;
                std::memcpy(&bytes, text.data() + at, sizeof bytes);
                if (size - at < 8) bytes &= ~(~std::uint64_t{0} << 8 * (size - at));
                // Each of these has a one in the bytes that it names. A sum sets the top bit of a byte past a limit.
                const std::uint64_t values = bytes ^ '0' * ones;
                const std::uint64_t low_bits = values & 0x7F * ones;
                const std::uint64_t digits = ~(values | (low_bits + 0x76 * ones)) >> 7U & ones;
                const std::uint64_t non_zeros = (low_bits + 0x7F * ones) >> 7U & ones;
                words[at / 8] = (bytes & ~(digits * 0x0F)) | (digits & (non_zeros | digits << 8U | follows_digit));
                follows_digit = digits >> 56U;
                hash = (hash ^ words[at / 8]) * 0x9E37'79B9'7F4A'7C15;
            }
        }

        bool operator==(const pattern& other) const noexcept {
            std::uint64_t differences = size ^ other.size;
            for (std::size_t at = 0; at < size; at += 8) differences |= words[at / 8] ^ other.words[at / 8];
            return differences == 0;
        }

        std::size_t size;
        std::uint64_t hash;
        std::array<std::uint64_t, most_bytes / 8> words{};
    };

    /// The slot that has the pattern, or the empty one where it would go.
    [[nodiscard]] std::uint8_t slot_of(const pattern& wanted) const noexcept {
        auto slot = static_cast<std::uint8_t>(wanted.hash >> 56U);
        while (slots_[slot] != 0 && wanted != patterns_[slots_[slot] - 1]) ++slot;
        return slot;
    }

    std::array<std::uint8_t, 256> slots_{}; ///< A place in patterns_, counted from one.
    std::vector<pattern> patterns_;
};

} // namespace millrace::detail
