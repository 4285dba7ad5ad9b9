#pragma once

#include "interleaving/explorer.hpp"
#include "support/catch.hpp"

#include <millrace/runtime/executor.hpp>

#include <cstdlib>

namespace mr = millrace;
using test::explore::wait_until;

/// MILLRACE_MORE_DELAYS=1 searches a level deeper, which takes minutes.
inline void explore(unsigned delays, const std::function<void()>& scenario, unsigned usual_seeds = 1'500) {
    const bool deeper = std::getenv("MILLRACE_MORE_DELAYS") != nullptr;
    const unsigned seeds = deeper ? 50'000 : usual_seeds;
    CHECK(test::explore::each_schedule(delays + (deeper ? 1 : 0), seeds, scenario) > seeds + (delays != 0 ? 20 : 0));
}

/// Its clock jumps to the alarm at any step that the explorer likes, once a worker is parked.
struct explored_parker final : mr::detail::driver {
    void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {}
    void park() noexcept override {
        wait_until([this] { return wake_ups != 0 || alarm != mr::detail::no_deadline; });
        if (wake_ups != 0) {
            --wake_ups;
        } else {
            time = std::max(time, std::exchange(alarm, mr::detail::no_deadline));
        }
    }
    void wake() noexcept override {
        test::explore::step();
        ++wake_ups;
    }
    void set_alarm(mr::detail::instant deadline) noexcept override {
        test::explore::step();
        alarm = deadline;
    }
    [[nodiscard]] const mr::detail::instant* virtual_time() const noexcept override { return &time; }

    std::size_t wake_ups = 0;
    mr::detail::instant alarm = mr::detail::no_deadline;
    mr::detail::instant time;
};

struct explored_executor : mr::executor {
    explicit explored_executor(std::size_t threads, int spin_turns = 0)
        : executor{{.threads = threads, .spin = std::chrono::microseconds{spin_turns}},
                   [](std::size_t) { return std::make_unique<explored_parker>(); }} {}
};

template <class T>
T finish(const mr::job<T>& work) {
    wait_until([&] { return work.done(); });
    return work.get();
}

/// Holds its worker until all have arrived, so each needs a worker of its own to be woken.
inline mr::task<int> meet(int& arrived, int all) {
    ++arrived;
    wait_until([&] { return arrived == all; });
    co_return 1;
}
