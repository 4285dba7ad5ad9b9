#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace::detail {

/// Random choices that are the same for a seed with every compiler and standard library. The generator is SplitMix64,
/// whose neighbouring seeds give unrelated numbers from the first one on.
class seeded_choices {
public:
    explicit seeded_choices(std::uint64_t seed) noexcept : state_{seed} {}

    std::uint64_t below(std::uint64_t bound) noexcept { return next() % bound; }
    bool happens(double chance) noexcept { return static_cast<double>(next() >> 11U) * 0x1p-53 < chance; }

    /// How much of `size` bytes a read or a write moves: now and then only a part, and never none.
    std::size_t portion_of(std::size_t size) noexcept {
        const bool is_short = below(4) == 0;
        return is_short && size > 1 ? 1 + below(size - 1) : size;
    }

private:
    std::uint64_t next() noexcept {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31U);
    }

    std::uint64_t state_;
};

} // namespace millrace::detail
