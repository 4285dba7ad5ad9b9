#include "properties/program.hpp"

#include "properties/takes.hpp"

namespace test::properties {
namespace {

struct planned_failure : std::exception {};

/// The parts of one step. All must have ended, or been destroyed unstarted, before the step does.
class step_parts {
public:
    step_parts(world& shared, random& dice, unsigned depth) : shared_{shared}, dice_{dice}, depth_{depth} {}
    step_parts(const step_parts&) = delete;
    step_parts& operator=(const step_parts&) = delete;
    ~step_parts() { shared_.require(running_ == 0, "every child has ended before its parent resumes"); }

    mr::task<void> one() { return run(dice_.bits()); }

    std::vector<mr::task<void>> several() {
        std::vector<mr::task<void>> parts(2 + dice_.below(3));
        for (mr::task<void>& each : parts) each = one();
        return parts;
    }

    mr::task<void> run(std::uint64_t seed) {
        ++running_;
        const mr::result<void> outcome = co_await mr::as_result(random_program(shared_, seed, depth_ - 1));
        --running_;
        outcome.value();
    }

private:
    world& shared_;
    random& dice_;
    unsigned depth_;
    std::atomic<int> running_{0};
};

/// A dependent may not end before its dependency, whatever becomes of either.
mr::task<void> run_in_group(world& shared, random& dice, step_parts& parts) {
    mr::task_group group;
    const mr::job<> first = group.spawn(parts.one());
    const mr::job<> second = group.spawn(parts.one(), dice.one_in(2) ? mr::priority::normal : mr::priority::background);
    const mr::job<> last = group.spawn(parts.one(), mr::after(first, second));
    last.on_done([&shared, first, second](const mr::result<void>& /*outcome*/) {
        shared.require(first.done() && second.done(), "a job ends after its dependencies");
    });
    if (dice.one_in(3)) (dice.one_in(2) ? first : last).cancel();
    if (dice.one_in(2)) static_cast<void>(co_await mr::as_result(last));
    co_await group.join();
}

/// Each join is a temporary that lives across the co_yield, and each next() has a scope of its own.
mr::async_generator<std::tuple<std::monostate, std::monostate>> joined_pairs(step_parts& parts) {
    for (;;) co_yield co_await mr::when_all(parts.one(), parts.one());
}

mr::task<void> consume_pairs(step_parts& parts) {
    auto pairs = joined_pairs(parts);
    co_await mr::when_all(pairs.next());
    co_await mr::when_any(pairs.next());
}

mr::task<void> hold_shared_lock(world& shared, mr::task<void> inner) {
    const auto held = co_await shared.shared_lock.lock();
    shared.require(!shared.in_shared_lock.exchange(true), "a lock has one holder");
    const mr::result<void> outcome = co_await mr::as_result(std::move(inner));
    shared.in_shared_lock = false;
    outcome.value();
}

mr::task<void> run_composite(world& shared, random& dice, step_parts& parts) {
    const std::size_t kind = dice.below(10);
    if (kind <= 2) co_await mr::when_all(parts.several());
    if (kind == 3) co_await mr::when_any(parts.several());
    if (kind == 4) {
        const auto limit = random_pause(dice);
        co_await mr::with_timeout(limit, parts.one());
    }
    if (kind == 5) co_await run_in_group(shared, dice, parts);
    if (kind == 6) co_await consume_pairs(parts);
    if (kind == 7) co_await hold_shared_lock(shared, parts.one());
    if (kind == 8) {
        const auto body = [&parts, seed = dice.bits()](std::size_t index) { return parts.run(seed + index); };
        co_await mr::parallel_for(3, body);
    }
    if (kind == 9) {
        for (mr::task<void>& each : parts.several()) static_cast<void>(co_await mr::as_result(std::move(each)));
    }
}

mr::task<void> run_leaf(world& shared, random& dice) {
    const std::size_t kind = dice.below(20);
    if (kind == 0) throw planned_failure{};
    if (kind <= 2) {
        co_await mr::yield();
    } else if (kind <= 8) {
        world::account& to = shared.accounts[dice.below(shared.accounts.size())];
        const std::size_t count = co_await to.source->supply();
        to.supplied += count;
    } else {
        const haul taken = co_await random_take(shared, dice.bits(), 3);
        if (taken.from != nullptr) taken.from->delivered += taken.count;
    }
}

} // namespace

world::world(bool has_real_backend) {
    for (const source_kind* kind = source_kind::first; kind != nullptr; kind = kind->next) {
        if (kind->runs_on == source_kind::real_backend && !has_real_backend) continue;
        accounts.emplace_back().name = kind->name;
        accounts.back().source = kind->make();
    }
}

void world::tick() {
    if (--ticks_left == 0) stop.request_stop();
}

void world::require(bool holds, const char* promise) noexcept {
    if (!holds) broken_promise = promise;
}

mr::task<void> random_program(world& shared, std::uint64_t seed, unsigned depth) {
    random dice{seed};
    shared.tick();
    try {
        if (depth == 0) {
            co_await run_leaf(shared, dice);
        } else {
            step_parts parts{shared, dice, depth};
            co_await run_composite(shared, dice, parts);
        }
    } catch (const mr::cancelled&) {
        throw;
    } catch (const mr::timed_out&) {
        if (dice.one_in(4)) throw;
    } catch (const planned_failure&) {
        if (dice.one_in(2)) throw;
    } catch (...) {
        shared.require(false, "only a cancel, a timeout or a planned failure is thrown");
    }
    shared.tick();
}

} // namespace test::properties
