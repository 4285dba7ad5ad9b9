#include "interleaving/harness.hpp"

#include <millrace/runtime/broadcast.hpp>
#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/watched.hpp>

#include <memory>

namespace {

mr::task<void> send_and_reserve(mr::channel<int>& into) {
    co_await into.send(1);
    auto room = co_await into.reserve();
    room.send(2);
    co_await into.send(3);
}

mr::task<void> receive_batches(mr::channel<int>& from, std::vector<int>& received) {
    while (received.size() < 3) {
        for (const int each : co_await from.receive_many(2, std::chrono::seconds{1})) received.push_back(each);
    }
}

mr::task<void> receive_then_destroy(std::unique_ptr<mr::channel<int>> from) { co_await from->receive(); }

mr::task<int> count_received_and_missed(mr::broadcast<int>::receiver from) {
    int count = 0;
    while (const std::optional<int> value = co_await from.receive()) CHECK(*value == count++ + int(from.missed()));
    co_return count + int(from.missed());
}

mr::task<void> wait_for_level(mr::watched<int>::subscriber changes, int wanted) {
    for (int seen = 0; seen != wanted;) seen = co_await changes.next();
}

} // namespace

TEST_CASE("a ring that grows under two senders and two receivers gives each value once, in its sender's order") {
    explore(2, [] {
        mr::channel<int> values{4};
        std::array<std::vector<int>, 2> received;
        const auto send = [&](int first) { CHECK((values.try_send(+first) && values.try_send(first + 1))); };
        const auto receive = [&](std::vector<int>& into) {
            if (const std::optional<int> value = values.try_receive()) into.push_back(*value);
        };
        test::explore::thread sender{[&] { send(10); }};
        test::explore::thread receiver{[&] { receive(received[0]); }};
        send(20);
        receive(received[1]);
        sender.join();
        receiver.join();
        for (int turn = 0; turn != 4; ++turn) receive(received[1]);
        const auto place = [&](int value) { return std::ranges::find(received[1], value) - received[1].begin(); };
        const bool first_is_elsewhere = received[0] == std::vector{10};
        CHECK((first_is_elsewhere || place(10) < place(11)));
        received[0].insert(received[0].end(), received[1].begin(), received[1].end());
        std::ranges::sort(received[0]);
        CHECK(received[0] == std::vector{10, 11, 20, 21});
    });
}

TEST_CASE("batches, their alarms, reservations and a cancel lose no value and no wake-up") {
    const bool cancels = GENERATE(false, true);
    explore(
        1,
        [&] {
            mr::channel<int> values{1};
            std::vector<int> received;
            explored_executor pool{2};
            const auto sender = pool.spawn(send_and_reserve(values));
            const auto first = pool.spawn(receive_batches(values, received));
            test::explore::give_way();
            if (cancels) first.cancel();
            wait_until([&] { return first.done(); });
            finish(pool.spawn(receive_batches(values, received)));
            finish(sender);
            CHECK(received == std::vector{1, 2, 3});
        },
        300);
}

// AddressSanitizer sees a sender that touches the channel afterwards.
TEST_CASE("a receiver may destroy the channel as soon as it has the last value") {
    explore(
        2,
        [] {
            auto owned = std::make_unique<mr::channel<int>>(1);
            mr::channel<int>& values = *owned;
            explored_executor pool{1};
            const auto receiver = pool.spawn(receive_then_destroy(std::move(owned)));
            CHECK(values.try_send(1));
            finish(receiver);
        },
        300);
}

TEST_CASE("a subscriber receives or misses each value of a broadcast, and sees a watched value's last") {
    explore(
        1,
        [] {
            mr::broadcast<int> news{1};
            mr::watched<int> level;
            explored_executor pool{2};
            const auto listener = pool.spawn(count_received_and_missed(news.subscribe()));
            const auto watcher = pool.spawn(wait_for_level(level.subscribe(), 3));
            for (int value = 0; value != 3; ++value) {
                news.send(value);
                level.set(value + 1);
            }
            news.close();
            CHECK(finish(listener) == 3);
            finish(watcher);
        },
        300);
}
