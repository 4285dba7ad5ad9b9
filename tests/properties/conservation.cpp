#include "properties/program.hpp"
#include "support/backends.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace {

using namespace test::properties;

/// MILLRACE_MORE_SEEDS=1 runs a hundred times as many.
std::uint64_t seed_count(std::uint64_t usual) {
    return std::getenv("MILLRACE_MORE_SEEDS") != nullptr ? 100 * usual : usual;
}

/// Feeds a source until it is cancelled.
mr::task<void> keep_supplying(world::account& to) {
    for (int turn = 0; turn != 6; ++turn) {
        co_await mr::sleep_for(50us);
        const std::size_t count = co_await to.source->supply();
        to.supplied += count;
    }
}

/// Cancels a program that waits for what will never come.
mr::task<void> tick_away(world& shared) {
    for (;;) {
        co_await mr::sleep_for(100us);
        for (int count = 0; count != 3; ++count) shared.tick();
    }
}

mr::task<void> run_with_suppliers(world& shared, std::uint64_t seed) {
    mr::task_group helpers;
    for (world::account& each : shared.accounts) helpers.spawn(keep_supplying(each));
    helpers.spawn(tick_away(shared));
    const auto program =
        mr::spawn(random_program(shared, seed, 1 + static_cast<unsigned>(seed % 3)), shared.stop.get_token());
    static_cast<void>(co_await mr::as_result(program));
    helpers.cancel();
    co_await helpers.join();
}

/// Gives the number of tokens delivered.
std::size_t check_one_program(mr::executor& executor, std::uint64_t seed, bool has_real_backend) {
    CAPTURE(seed);
    world shared{has_real_backend};
    shared.ticks_left = 1 + static_cast<int>(test::random{seed}.below(120));
    for (world::account& each : shared.accounts) executor.block_on(each.source->open());
    executor.block_on(run_with_suppliers(shared, seed));

    if (shared.broken_promise != nullptr) FAIL("not true: " << shared.broken_promise.load());
    REQUIRE(shared.shared_lock.try_lock());
    std::size_t delivered = 0;
    for (world::account& each : shared.accounts) {
        CAPTURE(each.name);
        const std::size_t left = executor.block_on(each.source->drain());
        REQUIRE(each.supplied == each.delivered + left);
        delivered += each.delivered;
    }
    REQUIRE(executor.counters().live_jobs == 0);
    return delivered;
}

bool is_well_formed(const mr::task_report& job) {
    std::size_t deepest_next = 0;
    for (const mr::await_report& each : job.awaits) {
        if (each.depth > deepest_next || each.function.empty() || each.line == 0) return false;
        deepest_next = each.depth + (each.waits_for.empty() ? 1 : 0);
    }
    return job.id != 0;
}

} // namespace

TEST_CASE("composed waits conserve tokens, wherever they are cancelled, in a simulation") {
    std::size_t delivered = 0;
    for (std::uint64_t seed = 0; seed != seed_count(250); ++seed) {
        mr::simulation simulated{{.seed = seed, .latency = 100us}};
        delivered += check_one_program(simulated, seed, false);
        REQUIRE(simulated.counters().operations_in_flight == 0);
    }
    CHECK(delivered > 200);
}

TEST_CASE("a seed gives a random program the same trace each time, byte for byte") {
    const test::temporary_file file{"", u8".json"};
    const auto trace_of = [&](std::uint64_t program, std::uint64_t seed) {
        {
            mr::simulation simulated{{.seed = seed, .latency = 100us}};
            const mr::trace recording{simulated, file.path, std::size_t{4} << 20U};
            check_one_program(simulated, program, false);
        }
        return (std::ostringstream{} << std::ifstream{file.path}.rdbuf()).str();
    };
    for (std::uint64_t seed = 0; seed != seed_count(20); ++seed) {
        const std::string first = trace_of(seed, seed);
        REQUIRE((trace_of(seed, seed + 1) != first));
        REQUIRE((trace_of(seed, seed) == first));
    }
}

TEST_CASE("tokens are conserved on several workers, while dumps are taken in a loop") {
    mr::context context{{.threads = 3}};
    std::atomic<std::size_t> frames_seen{0};
    std::atomic<std::size_t> malformed{0};
    const std::jthread dumper{[&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            const std::vector<mr::task_report> reports = context.dump();
            for (const mr::task_report& job : reports) {
                frames_seen += job.awaits.size();
                malformed += is_well_formed(job) ? 0 : 1;
            }
            malformed += to_string(reports).empty() ? 1 : 0;
        }
    }};
    for (std::uint64_t seed = 0; seed < seed_count(60) || frames_seen < 100; ++seed)
        check_one_program(context, seed, false);
    CHECK(malformed == 0);
}

TEST_CASE("so they do on the real backends") {
    ON_EACH_BACKEND();
    std::size_t delivered = 0;
    for (std::uint64_t seed = 0; seed != seed_count(30); ++seed) delivered += check_one_program(*context, seed, true);
    CHECK(delivered > 0);
}
