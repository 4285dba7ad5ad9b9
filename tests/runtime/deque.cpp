#include "deque.hpp"
#include "support/support.hpp"

#include <thread>

TEST_CASE("a deque gives its owner the newest item and a thief the oldest, across growth") {
    mr::detail::work_deque<int> deque{2};
    std::array<int, 9> items{};
    for (int& item : items) REQUIRE(deque.push(&item));
    CHECK(deque.steal() == items.data());
    for (std::size_t at = items.size() - 1; at != 0; --at) CHECK(deque.pop() == &items[at]);
    CHECK(deque.pop() == nullptr);
    CHECK(deque.steal() == nullptr);
}

TEST_CASE("with thieves at work, each item is taken exactly once") {
    mr::detail::work_deque<std::atomic<int>> deque{2};
    std::vector<std::atomic<int>> taken(200'000);
    {
        const auto thieve = [&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                if (auto* item = deque.steal()) ++*item;
            }
        };
        const std::jthread first{thieve};
        const std::jthread second{thieve};
        test::random random{1};
        for (auto& item : taken) {
            if (!deque.push(&item)) FAIL("out of memory");
            if (auto* mine = random.one_in(2) ? deque.pop() : nullptr) ++*mine;
        }
        while (auto* mine = deque.pop()) ++*mine;
    }
    CHECK(std::ranges::all_of(taken, [](const auto& count) { return count == 1; }));
}
