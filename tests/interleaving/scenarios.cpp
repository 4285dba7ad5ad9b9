#include "interleaving/harness.hpp"
#include "scheduler/work_queue.hpp"

#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/executor.hpp>
#include <millrace/runtime/when_all.hpp>

#include <set>

namespace {

mr::task<int> meet_in_children(int& arrived) {
    const auto [a, b, c] = co_await mr::when_all(meet(arrived, 3), meet(arrived, 3), meet(arrived, 3));
    co_return a + b + c;
}

mr::task<void> send_all(mr::channel<int>& into) {
    for (int value = 1; value <= 3; ++value) co_await into.send(value);
    into.close();
}

mr::task<void> receive_all(mr::channel<int>& from, std::vector<int>& received) {
    while (const auto value = co_await from.receive()) received.push_back(*value);
}

/// The system's side of a read.
struct device {
    mr::detail::external_wait* holds = nullptr;
    bool aborted = false;
    bool let_go = false;
};

class device_read final : public mr::detail::external_wait {
public:
    explicit device_read(device& on) noexcept : on_{on} {}
    void await_resume() { settle(); }

private:
    void begin() override { on_.holds = this; }
    void abort() noexcept override {
        CHECK(on_.holds == this); // X2
        on_.aborted = true;
    }

    device& on_;
};

mr::task<void> read_from(device& on, int& resumed) {
    co_await device_read{on};
    CHECK(on.let_go); // X1
    on.holds = nullptr;
    ++resumed;
}

} // namespace

TEST_CASE("the explorer finds every outcome of lost updates") {
    std::set<int> totals;
    explore(4, [&] {
        mr::detail::atomic<int> total{0};
        const auto add_three = [&] {
            for (int turn = 0; turn < 3; ++turn) total.store(total.load() + 1);
        };
        test::explore::thread other{add_three};
        add_three();
        other.join();
        totals.insert(total.load());
    });
    CHECK(totals == std::set{2, 3, 4, 5, 6});
}

TEST_CASE("a queue that grows from one slot gives each item exactly once to its owner and two thieves") {
    explore(3, [] {
        mr::detail::work_queue<int> queue{1};
        std::array<int, 4> taken{};
        const auto count = [](int* item) { return item != nullptr && ++*item != 0; };
        test::explore::thread first{[&] { count(queue.take()) && count(queue.take()); }};
        test::explore::thread second{[&] {
            std::array<int*, 2> room{};
            for (int* item : queue.take_half(room)) count(item);
        }};
        for (std::size_t index = 0; index < taken.size(); ++index) {
            CHECK(queue.push(&taken[index]));
            if (index == 1) count(queue.take());
        }
        while (count(queue.take())) {}
        first.join();
        second.join();
        CHECK(taken == std::array{1, 1, 1, 1});
    });
}

TEST_CASE("no wake-up is lost between outside pushes and workers that go to sleep") {
    const int spin_turns = GENERATE(0, 2);
    explore(spin_turns == 0 ? 2 : 1, [&] {
        int arrived = 0;
        explored_executor pool{2, spin_turns};
        test::explore::give_way();
        const auto first = pool.spawn(meet(arrived, 2));
        const auto second = pool.spawn(meet(arrived, 2));
        CHECK(finish(first) + finish(second) == 2);
    });
}

TEST_CASE("forked children wake as many workers as they need, and join once") {
    const int spin_turns = GENERATE(0, 2);
    explore(1, [&] {
        int arrived = 0;
        explored_executor pool{3, spin_turns};
        test::explore::give_way();
        CHECK(finish(pool.spawn(meet_in_children(arrived))) == 3);
    });
}

TEST_CASE("a channel of one slot loses nothing when one of its receivers is cancelled") {
    explore(1, [] {
        mr::channel<int> values{1};
        std::vector<int> kept;
        std::vector<int> before_cancel;
        {
            explored_executor pool{2};
            const auto doomed = pool.spawn(receive_all(values, before_cancel));
            const auto sender = pool.spawn(send_all(values));
            const auto receiver = pool.spawn(receive_all(values, kept));
            test::explore::thread canceller{[&] { doomed.cancel(); }};
            canceller.join();
            finish(sender);
            finish(receiver);
        }
        std::vector<int> all;
        std::ranges::merge(kept, before_cancel, std::back_inserter(all));
        CHECK(all == std::vector{1, 2, 3});
    });
}

TEST_CASE("in the race between cancel and completion, a task resumes once, after the system has let go") {
    const bool completes_unasked = GENERATE(false, true);
    explore(2, [&] {
        device disk;
        int resumed = 0;
        explored_executor pool{1};
        const auto read = pool.spawn(read_from(disk, resumed));
        test::explore::thread system{[&] {
            wait_until([&] { return read.done() || (disk.holds != nullptr && (completes_unasked || disk.aborted)); });
            disk.let_go = disk.holds != nullptr;
            if (disk.let_go) disk.holds->complete();
        }};
        test::explore::give_way();
        read.cancel();
        system.join();
        wait_until([&] { return read.done(); });
        CHECK(resumed == (disk.let_go ? 1 : 0));
    });
}
