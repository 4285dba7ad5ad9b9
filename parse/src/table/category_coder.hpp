#pragma once

#include "table/batch_data.hpp"

#include <cstring>

namespace millrace::detail {

/// Numbers the distinct texts of one category column in one batch, in the order of their first rows.
class category_coder {
public:
    /// The bytes past a text's end that code_of() may load.
    static constexpr std::size_t slack_bytes = 16;

    category_coder();

    /// `text` is followed by slack_bytes that can be read. Throws std::length_error past 2 GiB of texts.
    std::int32_t code_of(std::string_view text) {
        const key wanted = key_of(text);
        for (std::size_t at = wanted.hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
            const std::int32_t code = slots_[at];
            if (code == vacant) [[unlikely]]
                return add(text, wanted, at);
            const key& held = keys_[static_cast<std::size_t>(code)];
            if (held == wanted && (text.size() <= slack_bytes || text_of(code) == text)) [[likely]]
                return code;
        }
    }

    /// The bytes that place() takes.
    [[nodiscard]] std::size_t dictionary_bytes() const noexcept;
    /// Copies the texts to `memory`, which is aligned for offsets, and makes them the dictionary of `column`.
    void place(char* memory, column_layout& column) const noexcept;

private:
    static constexpr std::int32_t vacant = -1;

    /// A text's first 16 bytes, padded with zeros. With the hash, which depends on the size, they tell
    /// texts of that size or less apart without a look at the dictionary.
    struct key {
        std::uint64_t low;
        std::uint64_t high;
        std::uint64_t hash;

        bool operator==(const key&) const = default;
    };

    static std::uint64_t mix(std::uint64_t left, std::uint64_t right) noexcept {
        __extension__ const auto product = static_cast<unsigned __int128>(left) * right;
        return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
    }

    [[nodiscard]] key first_bytes_of(const char* bytes, std::size_t size) const noexcept {
        // Sixteen bytes from the right place in this table are `size` ones and then zeros.
        static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
        std::array<std::uint64_t, 2> words;
        std::array<std::uint64_t, 2> mask;
        std::memcpy(words.data(), bytes, slack_bytes);
        std::memcpy(mask.data(),
                    reinterpret_cast<const char*>(ones_then_zeros.data()) + slack_bytes - std::min(size, slack_bytes),
                    slack_bytes);
        words = {words[0] & mask[0], words[1] & mask[1]};
        return {words[0], words[1], mix(words[0] ^ seeds_[0], words[1] ^ seeds_[1])};
    }

    [[nodiscard]] key key_of(std::string_view text) const noexcept {
        key made = first_bytes_of(text.data(), text.size());
        for (std::size_t at = slack_bytes; at < text.size(); at += slack_bytes)
            made.hash = mix(made.hash, seeds_[1]) + first_bytes_of(text.data() + at, text.size() - at).hash;
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15; // It is odd, so no two sizes give one hash.
        made.hash = (made.hash + text.size()) * golden_ratio;
        return made;
    }

    [[nodiscard]] std::string_view text_of(std::int32_t code) const noexcept {
        const std::int32_t* const ends = offsets_.data() + code;
        return {bytes_.data() + ends[0], static_cast<std::size_t>(ends[1] - ends[0])};
    }

    std::int32_t add(std::string_view text, const key& made, std::size_t slot);
    void grow();

    std::array<std::uint64_t, 2> seeds_; ///< Random, so that no input can be made to collide.
    std::vector<std::int32_t> slots_;    ///< Codes by the high bits of their hashes, with linear probing.
    unsigned shift_;
    std::vector<key> keys_; ///< By code.
    std::vector<std::int32_t> offsets_{0};
    std::string bytes_;
};

} // namespace millrace::detail
