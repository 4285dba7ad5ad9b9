// A reader whose next() is cancelled goes on where it was.

#include "io/streams.hpp"

#include <fstream>

namespace {

/// Gives the texts that are sent to it, and knows whether one of its reads is running.
struct posted_text {
    mr::task<std::size_t> read_some(std::span<std::byte> into) const {
        *is_reading = true;
        const auto text = co_await mr::as_result(texts->receive());
        *is_reading = false;
        if (!text.value()) co_return 0;
        std::ranges::copy(std::as_bytes(std::span{**text}), into.begin());
        co_return (*text)->size();
    }

    mr::channel<std::string>* texts;
    bool* is_reading;
};

template <class Item>
mr::task<std::optional<Item>> next_in_a_task(mr::async_generator<Item>& items) {
    co_return co_await items.next();
}

} // namespace

TEST_CASE("a reader goes on after each timeout, before its first rows too") {
    mr::simulation world{{.seed = GENERATE(range(0U, 8U))}};
    mr::channel<std::string> texts{4};
    bool is_reading = false;
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64,s:string");
    auto batches = mr::read_batches(mr::source::stream(posted_text{&texts, &is_reading}), options);
    std::vector<std::int64_t> numbers;
    for (const char* text : {"n,s\n1,a\n", "2,b\n3", "4,c\n"}) {
        CHECK_THROWS_AS(world.block_on(mr::with_timeout(1s, batches.next())), mr::timed_out);
        REQUIRE(texts.try_send(text));
        const std::optional<mr::batch> rows = world.block_on(batches.next());
        REQUIRE(rows);
        for (const std::int64_t each : rows->column(0).values<std::int64_t>()) numbers.push_back(each);
    }
    CHECK(numbers == std::vector<std::int64_t>{1, 2, 34});
    CHECK_THROWS_AS(world.block_on(mr::with_timeout(1s, batches.next())), mr::timed_out);
    SECTION("to its end") {
        texts.close();
        CHECK_FALSE(world.block_on(batches.next()));
    }
    SECTION("until it is closed") { world.block_on(batches.close()); }
    SECTION("until it is dropped") {
        batches = {};
        world.shutdown();
    }
    CHECK_FALSE(is_reading);
}

TEST_CASE("so it does when the cancel meets a task that awaits next") {
    mr::simulation world{{.seed = GENERATE(range(0U, 8U))}};
    const test::temporary_file log{""};
    auto lines = mr::read_lines(mr::source::follow(log.path));
    CHECK_THROWS_AS(world.block_on(mr::with_timeout(2s, next_in_a_task(lines))), mr::timed_out);
    std::ofstream{log.path, std::ios::app | std::ios::binary} << "late\n";
    CHECK((*world.block_on(lines.next()))[0] == "late");
    world.block_on(lines.close());
}

TEST_CASE("a cancelled task's reader has let go of the task's own stream, and never reports an end") {
    mr::context driven{{.threads = mr::caller_driven}};
    mr::channel<std::string> texts{1};
    bool is_reading = false;
    auto lines = mr::read_lines(mr::source::stream(posted_text{&texts, &is_reading}));
    const auto waiting = driven.spawn(next_in_a_task(lines));
    test::settle(driven);
    REQUIRE(is_reading);
    waiting.cancel();
    CHECK_THROWS_AS(driven.block_on(waiting), mr::cancelled);
    CHECK_FALSE(is_reading);
    CHECK_THROWS_AS(driven.block_on(lines.next()), mr::usage_error);
}
