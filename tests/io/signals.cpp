#include "io/streams.hpp"

#include <millrace/io/signal_set.hpp>

#include <csignal>

TEST_CASE("signals are queued in order for every set that names them, and a cancelled wait takes none") {
    ON_EACH_BACKEND();
    static std::atomic<int> seen_by_program;
    seen_by_program = 0;
    const auto before = std::signal(SIGINT, [](int) { ++seen_by_program; });
    {
        const mr::signal_set both{SIGTERM, SIGINT, SIGTERM};
        {
            const mr::signal_set one{SIGINT};
            const auto waiting = context->spawn(mr::when_all(one.next(), one.next()));
            CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, both.next())), mr::timed_out);
            for (const int number : {SIGINT, SIGTERM, SIGINT}) std::raise(number);
            CHECK(context->block_on(waiting) == std::tuple{SIGINT, SIGINT});
        }
        std::raise(SIGINT);
        for (const int number : {SIGINT, SIGTERM, SIGINT, SIGINT}) CHECK(context->block_on(both.next()) == number);
        CHECK(seen_by_program == 0);
    }
    std::raise(SIGINT);
    CHECK(seen_by_program == 1);
    std::signal(SIGINT, before);
}

TEST_CASE("a signal that cannot be waited for is refused, and the others are let go") {
    const auto before = std::signal(SIGINT, SIG_IGN);
    CHECK_THROWS_AS((mr::signal_set{SIGINT, SIGSEGV}), mr::usage_error);
    CHECK_THROWS_AS((mr::signal_set{SIGINT, 4000}), mr::usage_error);
#ifdef SIGKILL
    CHECK_THROWS_AS(mr::signal_set{SIGKILL}, mr::usage_error);
#endif
    CHECK(std::signal(SIGINT, before) == SIG_IGN);
}

TEST_CASE("a flood of one signal drops none, and does not hold another back") {
    mr::context driven{{.threads = mr::caller_driven}};
    const mr::signal_set signals{SIGINT, SIGTERM};
    constexpr int flood = 70'000;
    for (int count = 0; count != flood; ++count) std::raise(SIGINT);
    std::raise(SIGTERM);
    const auto find_the_other = [&]() -> mr::task<int> {
        int position = flood;
        for (int count = 0; count != flood + 1; ++count) {
            const int number = co_await signals.next();
            if (number == SIGTERM) position = count;
        }
        co_return position;
    };
    CHECK(driven.block_on(mr::with_timeout(60s, find_the_other())) <= 4096);
}

TEST_CASE("a signal whose wait loses a race stays for the next") {
    ON_EACH_BACKEND();
    const mr::signal_set signals{SIGINT, SIGTERM};
    for (const int number : {SIGTERM, SIGINT}) std::raise(number);
    test::lose_a_race(*context, signals.next());
    for (const int number : {SIGTERM, SIGINT}) CHECK(context->block_on(signals.next()) == number);
}
