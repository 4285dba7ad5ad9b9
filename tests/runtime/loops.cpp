#include "runtime/waits.hpp"

#include <numeric>

TEST_CASE("each loop visits each index exactly once") {
    mr::executor executor{{.threads = GENERATE(1U, 3U, 8U)}};
    std::vector<int> visits(GENERATE(0U, 1U, 7U, 100'003U));
    std::atomic<bool> whole_rows{true};
    executor.block_on(mr::parallel_for(visits.size(), [&](std::size_t index) { ++visits[index]; }));
    executor.block_on(mr::parallel_for(std::span{visits}, [](int& own) { ++own; }));
    executor.block_on(mr::parallel_for_ranges(visits, 10, [&](std::size_t begin, std::size_t end) {
        if (begin % 10 != 0 || end != std::min(begin + 10, visits.size())) whole_rows = false;
        for (; begin != end; ++begin) ++visits[begin];
    }));
    CHECK(std::ranges::count(visits, 3) == std::ssize(visits));
    CHECK(whole_rows);
}

TEST_CASE("while one call is stuck, other workers steal all the rest") {
    std::atomic<int> done{0};
    std::atomic<bool> rest_finished{false};
    test::context().block_on(mr::parallel_for(1000, [&](std::size_t index) {
        if (index == 0) rest_finished = test::eventually([&] { return done == 999; });
        ++done;
    }));
    CHECK(rest_finished);
}

TEST_CASE("an exception or a cancel ends a loop early") {
    const auto endless = std::numeric_limits<std::size_t>::max() / 2;
    CHECK_THROWS_AS(test::context().block_on(mr::parallel_for(
                        endless, [](std::size_t index) { return index == 5000 ? throw std::range_error{"x"} : 0; })),
                    std::range_error);
    std::stop_source stop;
    const auto job =
        test::context().spawn(mr::parallel_for(endless, [&](std::size_t) { stop.request_stop(); }), stop.get_token());
    CHECK_THROWS_AS(test::context().block_on(job), mr::cancelled);
    CHECK_THROWS_AS(mr::parallel_for(-1, [](std::size_t) {}), mr::usage_error);
}

TEST_CASE("a reduction keeps the order, and gives the same float with any number of threads") {
    std::string expected;
    for (int index = 0; index < 5000; ++index) expected += std::to_string(index);
    CHECK(
        (test::context().block_on(mr::parallel_reduce(
             5000, std::string{}, [](std::size_t index) { return std::to_string(index); }, std::plus{})) == expected));

    const auto sum_with = [](std::size_t threads) {
        mr::executor executor{{.threads = threads}};
        return executor.block_on(mr::parallel_reduce(
            200'000, 0.0, [](std::size_t index) { return 1.0 / static_cast<double>(index + 1); }, std::plus{}));
    };
    CHECK(sum_with(1) == sum_with(5));
}

TEST_CASE("parallel_append keeps what its function keeps") {
    std::vector<int> kept;
    const auto doubled_if_even = [](std::size_t index, int& value) {
        return value = static_cast<int>(2 * index), index % 2 == 0;
    };
    test::context().block_on(mr::parallel_append(kept, 12, doubled_if_even, mr::append_order::by_index));
    CHECK(kept == std::vector{0, 4, 8, 12, 16, 20});
    CHECK_THROWS(test::context().block_on(mr::parallel_append(
        kept, 100'000, [](std::size_t index, int&) { return index == 90'000 ? throw std::range_error{"x"} : true; })));
    CHECK(kept.size() == 6);

    const auto order = GENERATE(mr::append_order::any, mr::append_order::by_index);
    std::vector<std::unique_ptr<std::size_t>> owned;
    test::context().block_on(mr::parallel_append(
        owned, 60'000,
        [](std::size_t index, auto& value) { return value = std::make_unique<std::size_t>(index), index % 3 == 0; },
        order));
    if (order == mr::append_order::any) std::ranges::sort(owned, {}, [](const auto& value) { return *value; });
    REQUIRE(owned.size() == 20'000);
    CHECK(std::ranges::all_of(
        owned, [&](const auto& value) { return *value == 3 * static_cast<std::size_t>(&value - owned.data()); }));
}

TEST_CASE("a writer throws when full, and a later job sees the length that it left") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::vector<int> list{100};
    const auto write = [&](int count, std::size_t capacity) -> mr::task<void> {
        mr::parallel_writer writer{list, capacity};
        co_await mr::parallel_for(count, [&](std::size_t) { writer.push_back(1); });
    };
    const auto written = driven.spawn(write(10, 50), mr::writes(list));
    const auto sum = driven.spawn(mr::parallel_reduce(
                                      list, 0, [&](std::size_t index) { return list[index]; }, std::plus{}),
                                  mr::after(written), mr::reads(list));
    CHECK(driven.block_on(sum) == 110);
    CHECK(test::mentions(test::message_of<mr::error>([&] { test::context().block_on(write(10, 5)); }), "full"));
    CHECK(list.size() == 16);
}

TEST_CASE("a named lambda or aggregate that owns memory is safe inside co_await") {
    struct message {
        std::string text;
    };
    const auto run = []() -> mr::task<std::string> {
        auto only_movable = [owned = std::make_unique<std::string>(40, 'a')] { return *owned; };
        message sent;
        sent.text = co_await mr::run_blocking(mr::moved(only_movable));
        mr::channel<message> messages{2};
        co_await messages.send(sent);
        co_await messages.send(mr::moved(sent));
        const auto first = co_await messages.receive();
        co_return first->text + messages.try_receive()->text;
    };
    CHECK(test::context().block_on(run()) == std::string(80, 'a'));
    STATIC_REQUIRE_FALSE(std::is_aggregate_v<mr::read_options> || std::is_aggregate_v<mr::table_options> ||
                         std::is_aggregate_v<mr::schema>);
    STATIC_REQUIRE(std::is_trivially_copyable_v<mr::context_options> && std::is_trivially_copyable_v<mr::file_options>);
}
