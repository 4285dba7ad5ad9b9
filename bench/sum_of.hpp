#pragma once

#include "contender.hpp"

#include <numeric>

namespace bench {

/// Runs `make(index)` for each index at once, and adds up what they give.
template <class Make>
mr::task<std::size_t> sum_of(std::size_t count, Make make) {
    std::vector<mr::task<std::size_t>> parts;
    parts.reserve(count);
    for (std::size_t index = 0; index < count; ++index) parts.push_back(make(index));
    const auto sums = co_await mr::when_all(std::move(parts));
    co_return std::accumulate(sums.begin(), sums.end(), std::size_t{0});
}

} // namespace bench
