#include "properties/takes.hpp"

namespace test::properties {
namespace {

mr::task<haul> label_tokens(world::account& from) {
    co_await stand_aside{};
    const std::size_t count = co_await from.source->take();
    co_return haul{&from, count};
}

mr::task<haul> take_under_lock(world::account& from) {
    const auto held = co_await from.one_take.lock();
    co_await stand_aside{};
    co_return co_await label_tokens(from);
}

mr::task<haul> empty_handed(std::chrono::microseconds pause) {
    co_await mr::sleep_for(pause);
    co_return haul{};
}

mr::task<haul> winner_of(std::vector<mr::task<haul>> racers) {
    const auto winner = co_await mr::when_any(std::move(racers));
    co_return winner.second;
}

mr::task<haul> unwrap(mr::task<mr::result<haul>> caught) {
    const mr::result<haul> outcome = co_await caught;
    co_return outcome.value();
}

/// Only of waits that promise to take nothing unless they win. The test's own adapters are marked as
/// the library marks its own, since they add no wait.
mr::task<haul> random_racer(world& shared, random& dice, unsigned depth) {
    switch (depth == 0 ? 0 : dice.below(4)) {
    case 1: return mr::with_timeout(random_pause(dice), random_racer(shared, dice, depth - 1));
    case 2: return mr::detail::forwarding(unwrap(mr::as_result(random_racer(shared, dice, depth - 1))));
    case 3: {
        std::vector<mr::task<haul>> racers(2 + dice.below(2));
        for (mr::task<haul>& each : racers) each = random_racer(shared, dice, depth - 1);
        return mr::detail::forwarding(winner_of(std::move(racers)));
    }
    default: {
        world::account& from = shared.accounts[dice.below(shared.accounts.size())];
        if (!from.source->yields_to_winner() || dice.one_in(4)) return empty_handed(random_pause(dice));
        return from.source->takes_may_overlap() ? label_tokens(from) : take_under_lock(from);
    }
    }
}

mr::async_generator<haul> yield_once(mr::task<haul> inner) { co_yield co_await inner; }

mr::task<haul> through_generator(mr::task<haul> inner) {
    mr::async_generator<haul> values = yield_once(std::move(inner));
    const std::optional<haul> first = co_await values.next();
    co_await values.close();
    co_return first.value_or(haul{});
}

mr::task<haul> through_job(mr::task<haul> inner, mr::priority level) {
    mr::task_group group;
    const mr::job<haul> job = group.spawn(std::move(inner), level);
    static_cast<void>(co_await mr::as_result(group.join()));
    co_return job.get();
}

} // namespace

mr::task<haul> random_take(world& shared, std::uint64_t seed, unsigned depth) {
    random dice{seed};
    const auto inner = [&] { return random_take(shared, dice.bits(), depth - 1); };
    switch (depth == 0 ? 0 : dice.below(6)) {
    case 1:
    case 2: {
        const auto limit = random_pause(dice);
        return mr::with_timeout(limit, inner());
    }
    case 3: return random_racer(shared, dice, depth + 1);
    case 4: return through_generator(inner());
    case 5: {
        const auto level = dice.one_in(2) ? mr::priority::normal : mr::priority::background;
        return through_job(inner(), level);
    }
    default: {
        world::account& from = shared.accounts[dice.below(shared.accounts.size())];
        return from.source->takes_may_overlap() ? label_tokens(from) : take_under_lock(from);
    }
    }
}

} // namespace test::properties
