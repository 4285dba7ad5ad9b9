#pragma once

#include "table/batch_data.hpp"

#include <cstring>

namespace millrace::detail {

/// Numbers the distinct texts of one category column in one batch, in the order of their first rows. Each text given to
/// the coder must be followed by slack_bytes that can be read.
class category_coder {
public:
    static constexpr std::size_t slack_bytes = 16;

    category_coder();

    /// Throws std::length_error past 2 GiB of texts.
    std::int32_t code_of(std::string_view text);

    /// Finds most short texts that already have a code, without a branch. Returns whether `code` is the text's code.
    [[nodiscard]] bool guess_code(std::string_view text, std::int32_t& code) const noexcept {
        const key wanted = short_key(text.data(), std::min(text.size(), slack_bytes));
        const std::uint32_t entry = slots_[hash_of(wanted) >> shift_];
        code = static_cast<std::int32_t>(entry) - 1;
        return ((keys_[entry].low ^ wanted.low) | (keys_[entry].high ^ wanted.high)) == 0;
    }

    /// Returns the bytes that place() needs.
    [[nodiscard]] std::size_t dictionary_bytes() const noexcept;
    /// Copies the texts to `memory`, which is aligned for offsets, and makes them the dictionary of `column`.
    void place(char* memory, column_layout& column) const noexcept;

private:
    /// A text of up to 15 bytes is its own key: the bytes, zeros, and its size in the last byte. The key of a longer
    /// text is its hash, and all ones.
    struct key {
        std::uint64_t low;
        std::uint64_t high;

        bool operator==(const key&) const = default;
    };
    static constexpr std::uint64_t of_long_text = ~std::uint64_t{0};

    /// With a `size` of 16, the result is a key that no text has.
    static key short_key(const char* bytes, std::size_t size) noexcept {
        // Sixteen bytes from the right place in this table are `size` ones and then zeros.
        static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
        constexpr unsigned last_byte = 56;
        key text{};
        key mask{};
        std::memcpy(&text, bytes, sizeof text);
        std::memcpy(&mask, reinterpret_cast<const char*>(ones_then_zeros.data()) + sizeof mask - size, sizeof mask);
        return {text.low & mask.low, (text.high & mask.high) << 8U >> 8U | std::uint64_t{size} << last_byte};
    }

    [[nodiscard]] std::uint64_t hash_of(key of) const noexcept {
        __extension__ const auto product = static_cast<unsigned __int128>(of.low ^ seed_.low) * (of.high ^ seed_.high);
        // The product carries every bit into the high bits.
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
        return (static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U)) * golden_ratio;
    }

    static key random_seed();
    [[nodiscard]] key key_of(std::string_view text) const noexcept;
    [[nodiscard]] std::string_view text_of(std::uint32_t entry) const noexcept;
    std::int32_t add(std::string_view text, key made, std::size_t slot);
    void grow();

    key seed_; ///< The seed is random, so that no input can be made to collide.
    /// The slots are indexed by the high bits of a key's hash, with linear probing. An entry is a code plus one, and
    /// zero is vacant.
    std::vector<std::uint32_t> slots_;
    unsigned shift_;
    std::vector<key> keys_{key{0, of_long_text - 1}}; ///< Indexed by entry. No text has the first key.
    std::vector<std::int32_t> offsets_{0};
    std::string bytes_;
};

} // namespace millrace::detail
