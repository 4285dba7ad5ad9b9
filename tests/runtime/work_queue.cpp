#include "scheduler/work_queue.hpp"
#include "support/support.hpp"

#include <thread>

TEST_CASE("a work queue gives its oldest item, across growth") {
    mr::detail::work_queue<int> queue{2};
    std::array<int, 9> items{};
    for (int& item : items) REQUIRE(queue.push(&item));
    CHECK(queue.size() == items.size());
    for (int& item : items) CHECK(queue.take() == &item);
    CHECK(queue.take() == nullptr);
}

TEST_CASE("with thieves at work, each item is taken exactly once") {
    mr::detail::work_queue<std::atomic<int>> queue{2};
    std::vector<std::atomic<int>> taken(200'000);
    {
        const auto thieve = [&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                if (auto* item = queue.take()) ++*item;
            }
        };
        const std::jthread first{thieve};
        const std::jthread second{thieve};
        test::random random{1};
        for (auto& item : taken) {
            if (!queue.push(&item)) FAIL("out of memory");
            if (auto* mine = random.one_in(2) ? queue.take() : nullptr) ++*mine;
        }
        while (auto* mine = queue.take()) ++*mine;
    }
    CHECK(std::ranges::all_of(taken, [](const auto& count) { return count == 1; }));
}
