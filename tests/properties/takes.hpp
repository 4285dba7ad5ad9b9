#pragma once

#include "properties/program.hpp"

namespace test::properties {

/// Tokens on their way from a source to the program.
struct haul {
    world::account* from = nullptr;
    std::size_t count = 0;
};

/// One take() under random timeouts, races, generators and jobs. Whatever it takes, it must give.
mr::task<haul> random_take(world& shared, std::uint64_t seed, unsigned depth);

inline std::chrono::microseconds random_pause(random& dice) { return std::chrono::microseconds{dice.below(4) * 60}; }

} // namespace test::properties
