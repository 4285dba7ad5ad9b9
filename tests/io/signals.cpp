#include "support/backends.hpp"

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
