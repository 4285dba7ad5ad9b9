#include "codec/codec.hpp"

#include <millrace/io/detail/file_mark.hpp>

#include <bit>
#include <cstring>

namespace millrace::detail {

// Every input of every read is hashed, so the hash takes eight bytes a step.
std::uint64_t stored_hash(std::string_view bytes) noexcept {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t hash = bytes.size();
    const auto mix = [&hash](std::uint64_t word) {
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32U;
    };
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        mix(word);
    }
    mix(little_endian(std::as_bytes(std::span{bytes})));
    return hash;
}

} // namespace millrace::detail
