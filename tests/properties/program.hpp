#pragma once

#include "properties/tokens.hpp"

#include <deque>

namespace test::properties {

/// What the steps of one random program share.
class world {
public:
    struct account {
        const char* name = nullptr;
        std::unique_ptr<token_source> source;
        mr::async_mutex one_take;
        std::atomic<std::size_t> supplied{0};
        std::atomic<std::size_t> delivered{0};
    };

    explicit world(bool has_real_backend);

    /// Counts a step. The program is cancelled at one of them.
    void tick();
    /// Safe on any thread, as Catch's assertions are not.
    void require(bool holds, const char* promise) noexcept;

    std::deque<account> accounts;
    mr::async_mutex shared_lock;
    std::atomic<bool> in_shared_lock{false};
    std::atomic<int> ticks_left{0};
    std::stop_source stop;
    std::atomic<const char*> broken_promise{nullptr};
};

/// A tree of joins, races, timeouts, groups, dependencies, generators and loops, whose leaves supply
/// and take tokens. Its shape depends only on the seed. It may wait for ever unless it is cancelled.
mr::task<void> random_program(world& shared, std::uint64_t seed, unsigned depth);

} // namespace test::properties
