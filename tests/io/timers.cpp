#include "support/backends.hpp"

TEST_CASE("no sleep ends early, with a thousand at once") {
    ON_EACH_BACKEND();
    const auto nap = [](std::chrono::microseconds length) -> mr::task<int> {
        const auto began = std::chrono::steady_clock::now();
        co_await mr::sleep_for(length);
        co_return std::chrono::steady_clock::now() - began < length ? 1 : 0;
    };
    std::vector<mr::task<int>> naps;
    for (int index = -5; index < 995; ++index) naps.push_back(nap(index * 10us));
    const auto given = context->block_on(mr::when_all(std::move(naps)));
    CHECK(given == std::vector<int>(1000, 0));
}

TEST_CASE("a timeout cancels its task and waits for it, and otherwise gives its outcome") {
    mr::simulation world{{.seed = GENERATE(range(0U, 8U))}};
    std::atomic<int> cancels{0};
    CHECK_THROWS_AS(world.block_on(mr::with_timeout(1s, test::forever(cancels))), mr::timed_out);
    CHECK(cancels == 1);
    CHECK(world.block_on(mr::with_timeout(1h, test::value(7))) == 7);
    CHECK_THROWS_WITH(world.block_on(mr::with_timeout(1h, test::failing("own"))), "own");
    const auto outer = world.spawn(mr::with_timeout(1h, test::forever(cancels)));
    world.block_on(mr::sleep_for(1s));
    outer.cancel();
    CHECK_THROWS_AS(world.block_on(outer), mr::cancelled);
}

TEST_CASE("a long job does not hold back a completion while another worker is idle") {
    ON_EACH_BACKEND();
    std::atomic<bool> fired{false};
    const auto timer = [&]() -> mr::task<void> {
        co_await mr::sleep_for(5ms);
        fired = true;
    };
    const auto hog = [&] { return test::eventually([&] { return fired.load(); }); };
    for (int turn = 0; turn < 10; ++turn, fired = false)
        CHECK(std::get<1>(context->block_on(mr::when_all(timer(), test::call(hog)))));
}

TEST_CASE("an operation outlives the thread that drove its start") {
    const auto context = test::context_on(GENERATE(from_range(test::backends())), mr::caller_driven);
    const auto sleeping = context->spawn(mr::sleep_for(30ms));
    std::thread{[&] { context->run_for(1ms); }}.join();
    CHECK_NOTHROW(context->block_on(sleeping));
}

TEST_CASE("even a sleep of no time lets the task's sibling start") {
    const auto context = test::context_on(GENERATE(from_range(test::backends())), 1);
    bool sibling_ran = false;
    const auto nap = [&]() -> mr::task<bool> {
        co_await mr::sleep_for(0ns);
        co_return sibling_ran;
    };
    int in_time = 0;
    for (int turn = 0; turn < 200; ++turn, sibling_ran = false)
        in_time += std::get<0>(context->block_on(mr::when_all(nap(), test::call([&] { sibling_ran = true; })))) ? 1 : 0;
    CHECK(in_time >= 180); // Now and then a worker looks at its completions first, to be fair to them.
}

TEST_CASE("a loop of timeouts whose work is ready at once lets the task's sibling start") {
    const auto context = test::context_on(GENERATE(from_range(test::backends())), 1);
    bool sibling_ran = false;
    const auto ready = []() -> mr::task<void> { co_return; };
    const auto loop = [&]() -> mr::task<bool> {
        for (int turn = 0; turn < 10'000 && !sibling_ran; ++turn) co_await mr::with_timeout(1h, ready());
        co_return sibling_ran;
    };
    CHECK(std::get<0>(context->block_on(mr::when_all(loop(), test::call([&] { sibling_ran = true; })))));
}

TEST_CASE("a sleep ends whether the one before it is longer, or shorter and cancelled") {
    const auto context = test::context_on(GENERATE(from_range(test::backends())), mr::caller_driven);
    const auto longest = context->spawn(mr::sleep_for(1h));
    test::settle(*context);
    const auto shortest = context->spawn(mr::sleep_for(2ms));
    const auto middle = context->spawn(mr::sleep_for(5ms));
    test::settle(*context);
    shortest.cancel();
    context->block_on(middle);
    CHECK_FALSE(longest.done());
}
