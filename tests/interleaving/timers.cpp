#include "interleaving/harness.hpp"

#include "scheduler/scheduler.hpp"

#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/timer.hpp>

using namespace std::chrono_literals;

namespace {

mr::task<void> nap_then_set(bool& flag) {
    co_await mr::sleep_for(1s);
    co_await mr::sleep_for(1s);
    flag = true;
}

mr::task<void> occupy_worker_until(const bool& flag) {
    wait_until([&] { return flag; });
    co_return;
}

struct flag_timer : mr::detail::timer_entry {
    bool has_expired = false;
};

/// No wait of a task can do this, but a worker that finds a long job just after starting a timer is in the same state.
mr::task<void> start_timer_and_keep_worker() {
    mr::detail::scheduler& owner = (co_await mr::detail::current_scope{}).owner();
    wait_until([&] { return owner.idle().anyone_asleep(); });
    flag_timer timer{};
    timer.on_expiry = [](mr::detail::timer_entry& due) noexcept { static_cast<flag_timer&>(due).has_expired = true; };
    timer.deadline = mr::now() + 1s;
    owner.time().start(timer);
    wait_until([&] { return timer.has_expired; });
}

} // namespace

TEST_CASE("a worker that sleeps already watches a timer that a busy one starts") {
    explore(
        1,
        [] {
            explored_executor pool{2};
            finish(pool.spawn(start_timer_and_keep_worker()));
        },
        300);
}

TEST_CASE("a timer wakes a sleeping worker while another is held by a long job") {
    explore(
        1,
        [] {
            bool woke = false;
            explored_executor pool{3};
            const auto nap = pool.spawn(nap_then_set(woke));
            finish(pool.spawn(occupy_worker_until(woke)));
            finish(nap);
        },
        300);
}

TEST_CASE("a receive under a timeout gives the value or leaves it, with a send and a cancel at any point") {
    const bool cancels = GENERATE(false, true);
    explore(
        1,
        [&] {
            mr::channel<int> values{1};
            explored_executor pool{2};
            const auto job = pool.spawn(mr::as_result(mr::with_timeout(1s, values.receive())));
            test::explore::give_way();
            if (cancels) job.cancel();
            CHECK(values.try_send(1));
            wait_until([&] { return job.done(); });
            bool delivered = false;
            job.on_done([&](const auto& outcome) { delivered = outcome.has_value() && outcome->has_value(); });
            CHECK(delivered != values.try_receive().has_value());
        },
        300);
}
