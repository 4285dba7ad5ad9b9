#include "runtime/virtual_time.hpp"

#include <deque>
#include <numeric>

namespace {

using timed_batch = std::pair<std::chrono::nanoseconds, std::vector<int>>;

mr::task<std::vector<timed_batch>> all_batches(mr::channel<int>& from, std::size_t most) {
    std::vector<timed_batch> batches;
    do {
        std::vector<int> batch = co_await from.receive_many(most, 500ms);
        batches.emplace_back(test::elapsed(), std::move(batch));
    } while (!batches.back().second.empty());
    co_return batches;
}

/// Sends each number after that many tenths of a second, and then closes the channel.
mr::task<void> send_on_schedule(mr::channel<int>& into, std::vector<int> tenths) {
    for (const int each : tenths) {
        co_await mr::sleep_until(mr::detail::instant{each * 100ms});
        co_await into.send(each);
    }
    into.close();
}

/// It has no move constructor, and its copy can be told to throw.
struct awkward {
    awkward(int given, const bool& refusal) : number{given}, refuses{&refusal} {}
    awkward(const awkward& other) : number{other.number}, refuses{other.refuses} {
        if (*refuses) throw std::range_error{"no copy"};
    }
    awkward& operator=(const awkward&) = delete;
    ~awkward() = default;

    int number;
    const bool* refuses;
};

} // namespace

TEST_CASE("a channel behaves as a bounded deque, whatever its capacity, while its ring grows and wraps") {
    const std::size_t capacity = GENERATE(std::size_t{1}, 2, 3, 5, 64, 100, mr::unlimited);
    test::random random{capacity};
    mr::channel<std::shared_ptr<int>> values{capacity};
    std::deque<std::shared_ptr<int>> expected;
    bool agrees = true;
    for (int step = 0; step != 4000; ++step) {
        if (random.below(10) < (step / 500 % 2 == 0 ? 7U : 3U)) {
            auto value = std::make_shared<int>(step);
            const bool fits = expected.size() < capacity;
            if (fits) expected.push_back(value);
            agrees &= values.try_send(std::move(value)) == fits;
            agrees &= (value == nullptr) == fits; // NOLINT(bugprone-use-after-move): a refused value stays
        } else if (expected.empty()) {
            agrees &= !values.try_receive();
        } else {
            agrees &= values.try_receive() == expected.front();
            expected.pop_front();
        }
        agrees &= values.size() == expected.size();
    }
    CHECK(agrees);
}

TEST_CASE("a channel destroys the values that are left in it") {
    const auto value = std::make_shared<int>(1);
    {
        mr::channel<std::shared_ptr<int>> values{8};
        for (int count = 0; count != 5; ++count) REQUIRE(values.try_send(std::shared_ptr{value}));
        static_cast<void>(values.try_receive());
        CHECK(value.use_count() == 5);
    }
    CHECK(value.use_count() == 1);
}

TEST_CASE("a send whose copy throws leaves the channel as it was") {
    bool refuses = false;
    mr::channel<awkward> values{2};
    mr::executor driven{{.threads = mr::caller_driven}};
    const awkward first{1, refuses};
    CHECK(driven.block_on(values.send(first)));
    refuses = true;
    CHECK_THROWS_AS(values.try_send({2, refuses}), std::range_error);
    refuses = false;
    CHECK(values.try_send({3, refuses}));
    const std::vector<awkward> both = driven.block_on(values.receive_many(2, 1h));
    CHECK((both.at(0).number == 1 && both.at(1).number == 3 && values.size() == 0));
}

TEST_CASE("a batch is given once it is full, once its first value has lingered, and at the close") {
    mr::channel<int> values{GENERATE(std::size_t{1}, 100)};
    test::virtual_executor driven;
    driven.spawn(send_on_schedule(values, {10, 11, 12, 13, 17, 30, 31}));
    CHECK(driven.block_on(all_batches(values, 3)) ==
          std::vector<timed_batch>{{1200ms, {10, 11, 12}}, {1800ms, {13, 17}}, {3100ms, {30, 31}}, {3100ms, {}}});
    CHECK(values.closed());
    CHECK_THROWS_AS(values.receive_many(0, 1s), mr::usage_error);
}

TEST_CASE("a batch that keeps timing out loses no value, and still ends when its first has lingered") {
    mr::channel<int> values{1};
    const auto impatient = [&]() -> mr::task<timed_batch> {
        for (;;) {
            auto batch = co_await mr::as_result(mr::with_timeout(30ms, values.receive_many(10, 500ms)));
            if (batch) co_return timed_batch{test::elapsed(), *batch};
        }
    };
    test::virtual_executor driven;
    driven.spawn(send_on_schedule(values, {1, 2, 4, 90}));
    CHECK(driven.block_on(impatient()) == timed_batch{600ms, {1, 2, 4}});
    CHECK((values.try_send(1) && !values.try_send(2))); // The room that it lent has gone with it.
}

TEST_CASE("batches and single receives share a channel between workers, and lose nothing") {
    mr::executor executor{{.threads = 4}};
    mr::channel<int> values{GENERATE(2U, 64U)};
    const auto send = [&](int first) -> mr::task<void> {
        for (int value = first; value < 6000; value += 2) {
            if (value % 3 == 0) {
                auto room = co_await values.reserve();
                room.send(value);
            } else {
                co_await values.send(value);
            }
        }
    };
    const auto send_all = [&]() -> mr::task<void> {
        co_await mr::when_all(send(0), send(1));
        values.close();
    };
    const auto receive = [&](std::size_t most) -> mr::task<long> {
        for (long sum = 0;;) {
            const std::vector<int> batch = co_await values.receive_many(most, 20us);
            const std::optional<int> single = co_await values.receive();
            sum += std::accumulate(batch.begin(), batch.end(), single.value_or(0));
            if (!single) co_return sum;
        }
    };
    const auto [nothing, small, large] = executor.block_on(mr::when_all(send_all(), receive(3), receive(100)));
    CHECK(small + large == 5999 * 6000 / 2);
}

TEST_CASE("a reservation holds room until it is used or destroyed") {
    mr::channel<int> values{2};
    mr::executor driven{{.threads = mr::caller_driven}};
    auto first = driven.block_on(values.reserve());
    std::optional second = driven.block_on(values.reserve());
    CHECK_FALSE(values.try_send(0));
    const auto cancelled = driven.spawn(values.reserve());
    const auto waiting = driven.spawn(values.send(1));
    test::settle(driven);
    cancelled.cancel();
    second.reset();
    CHECK(driven.block_on(waiting));
    CHECK((first && first.send(2) && !first && !first.send(3)));
    CHECK(driven.block_on(values.receive_many(5, 0s)) == std::vector{1, 2});

    auto too_late = driven.block_on(values.reserve());
    values.close();
    CHECK_FALSE(too_late.send(4));
    CHECK_FALSE(driven.block_on(values.reserve()));
    CHECK(values.size() == 0);
}

TEST_CASE("the operations of channels, locks and timers convert to tasks") {
    mr::channel<int> values{1};
    mr::async_mutex mutex;
    mr::task<bool> send = values.send(1);
    mr::task<std::optional<int>> receive = mr::with_timeout(1h, values.receive());
    mr::task<mr::async_mutex::guard> lock = mutex.lock();
    mr::task<void> sleep = mr::sleep_for(1s);
    const auto all = test::virtual_executor{}.block_on(
        mr::when_all(std::move(send), std::move(receive), std::move(lock), std::move(sleep)));
    CHECK((std::get<0>(all) && std::get<1>(all) == 1 && !mutex.try_lock()));
}
