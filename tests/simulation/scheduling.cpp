// The order of tasks, the clock, deadlocks, and how a failure names its seed.

#include "support/backends.hpp"

#include <cstdlib>
#include <set>

using test::mentions;

namespace {

mr::task<void> append_letter(std::string& order, char letter) {
    order += letter;
    co_return;
}

/// The orders that `start(order)` gives over a hundred seeds. Each seed must give the same one twice.
template <std::invocable<std::string&> Start>
std::set<std::string> orders_of(Start start) {
    std::set<std::string> orders;
    for (std::uint64_t seed = 0; seed != 100; ++seed) {
        std::array<std::string, 2> runs;
        for (std::string& order : runs) mr::simulation{{.seed = seed}}.block_on(start(order));
        REQUIRE(runs[0] == runs[1]);
        orders.insert(runs[0]);
    }
    return orders;
}

class replayed_seed {
public:
    explicit replayed_seed(const char* value) { set(value); }
    replayed_seed(const replayed_seed&) = delete;
    ~replayed_seed() { set(""); }

private:
    static void set(const char* value) {
#ifdef _WIN32
        _putenv_s("MILLRACE_SEED", value);
#else
        setenv("MILLRACE_SEED", value, 1); // NOLINT(concurrency-mt-unsafe): no other thread runs
#endif
    }
};

} // namespace

TEST_CASE("the seed decides the order of children, jobs and blocking calls, and every order comes up") {
    const std::set<std::string> all{"abc", "acb", "bac", "bca", "cab", "cba"};
    CHECK(all == orders_of([](std::string& order) {
              return mr::when_all(append_letter(order, 'a'), append_letter(order, 'b'), append_letter(order, 'c'));
          }));
    CHECK(all == orders_of([](std::string& order) -> mr::task<void> {
              mr::task_group group;
              group.spawn(append_letter(order, 'a'));
              group.spawn(append_letter(order, 'b'), mr::priority::background);
              group.spawn(append_letter(order, 'c'));
              co_await group.join();
          }));
    CHECK(all == orders_of([](std::string& order) {
              const auto call = [&order](char letter) {
                  return mr::run_blocking([&order, letter] { order += letter; });
              };
              return mr::when_all(call('a'), call('b'), call('c'));
          }));
}

TEST_CASE("either of two timers that are due together may win a race") {
    CHECK(std::set<std::string>{"0", "1"} == orders_of([](std::string& order) -> mr::task<void> {
              const auto winner = co_await mr::when_any(mr::sleep_for(1s), mr::sleep_for(1s));
              order = std::to_string(winner.index());
          }));
}

TEST_CASE("a simulation's clock jumps to each timer, and is the clock outside tasks too") {
    mr::simulation world;
    const auto start = mr::now();
    world.block_on(mr::sleep_for(24h));
    CHECK(world.elapsed() == 24h);
    CHECK_THROWS_AS(world.block_on(mr::with_deadline(start + 30h, mr::sleep_for(7h))), mr::timed_out);
    CHECK(mr::now() - start == 30h);
    CHECK(world.backend_name() == "simulation");
}

TEST_CASE("a deadlock's message is the dump, its jobs have ended, and the simulation goes on") {
    mr::simulation world;
    mr::channel<int> empty{1};
    const auto other = world.spawn(empty.receive(), mr::job_name{"listener"});
    world.spawn(mr::sleep_for(90s));
    const std::string message = test::message_of<mr::deadlock>([&] { world.block_on(empty.receive()); });
    CHECK(mentions(message, "job 1 \"listener\""));
    CHECK(mentions(message, "a value from a channel"));
    CHECK(world.elapsed() == 90s);
    CHECK(world.counters().live_jobs == 0);
    CHECK(world.block_on(test::value(3)) == 3);
}

TEST_CASE("a time limit finds a hang behind a timer that never stops") {
    const auto beat = []() -> mr::task<void> {
        for (;;) co_await mr::sleep_for(1s);
    };
    mr::simulation world{{.time_limit = 1min}};
    CHECK_THROWS_AS(world.block_on(beat()), mr::deadlock);
    CHECK(world.elapsed() == 1min);
}

TEST_CASE("simulate names the first seed that fails, and MILLRACE_SEED runs that one alone") {
    std::vector<std::uint64_t> tried;
    const auto fail_from_seven = [&](mr::simulation& world) {
        tried.push_back(world.seed());
        if (world.seed() >= 7) throw std::domain_error{"too large"};
    };
    const auto failure = [&] { return test::message_of<mr::error>([&] { mr::simulate(100, fail_from_seven); }); };
    CHECK(failure() == "the simulation failed with seed 7 (MILLRACE_SEED=7 runs it alone): too large");
    CHECK(tried.size() == 8);
    tried.clear();
    SECTION("a number") {
        const replayed_seed only{"42"};
        CHECK(mentions(failure(), "seed 42"));
        CHECK(tried == std::vector<std::uint64_t>{42});
    }
    SECTION("anything else") {
        const replayed_seed only{"4x"};
        CHECK(mentions(failure(), "MILLRACE_SEED must be a whole number"));
    }
}

TEST_CASE("options that make no sense are refused") {
    CHECK_THROWS_AS(mr::simulation{{.latency = -1ms}}, mr::usage_error);
    CHECK_THROWS_AS(mr::simulation{{.reset_chance = 1.5}}, mr::usage_error);
}
