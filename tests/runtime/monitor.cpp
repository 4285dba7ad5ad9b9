#include "runtime/waits.hpp"

TEST_CASE("tasks that join or leave a monitor's line do not make it retest the others") {
    constexpr int waiters = 200;
    mr::detail::monitor watched;
    int attempts = 0;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto never = [&] {
        ++attempts;
        return false;
    };
    for (int count = 0; count != waiters; ++count) driven.spawn(watched.until(never, mr::detail::wait_line::any));
    test::settle(driven);
    driven.shutdown();
    CHECK(attempts <= 2 * waiters);
}
