#include "runtime/waits.hpp"

namespace {

/// "1,2\n" without end, or up to a stall. It counts what it has given.
struct endless_reader {
    std::atomic<std::size_t>* given;
    std::size_t stalls_after = mr::unlimited;
    std::atomic<int>* cancels = nullptr;

    [[nodiscard]] mr::task<std::size_t> read_some(std::span<std::byte> into) const {
        if (*given >= stalls_after) co_await test::forever(*cancels);
        into = into.first(std::min(into.size(), stalls_after - *given));
        const std::size_t at = given->fetch_add(into.size());
        for (std::size_t index = 0; index < into.size(); ++index)
            into[index] = static_cast<std::byte>("1,2\n"[(at + index) % 4]);
        co_return into.size();
    }
};

} // namespace

TEST_CASE("a stalled consumer holds the reading within the budget") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::atomic<std::size_t> given{0};
    mr::read_options options;
    options.delimiter = ',';
    options.chunk_bytes = 10'000;
    options.memory_bytes = 200'000;
    // Four bytes of text are held with two index entries and a record's span. Without the budget, the
    // reader would run eight chunks ahead, which is twice as far.
    constexpr std::size_t held_a_byte = 5;
    auto blocks = mr::read_records(mr::source::stream(endless_reader{&given}), options);
    std::size_t delivered = 0;
    for (int turn = 0; turn < 5; ++turn) {
        delivered += driven.block_on(blocks.next())->size() * 4;
        test::settle(driven);
        CHECK(given > delivered);
        CHECK((given - delivered) * held_a_byte <= options.memory_bytes);
    }
}

TEST_CASE("a lane that finds no room for another chunk still wakes the consumer for its last") {
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::table_options options;
    options.memory_bytes = 1;
    const auto reading = driven.spawn(mr::read_table(mr::source::memory("a,b\n1,2\n3,4\n"), options));
    test::settle(driven);
    REQUIRE(reading.done());
    CHECK(reading.get().row_count() == 2);
}

TEST_CASE("rejects count against the budget") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::atomic<std::size_t> given{0};
    mr::table_options options;
    options.header = false;
    options.schema = mr::schema::from_string("a:date,b:date");
    options.on_error = mr::on_error::null;
    options.memory_bytes = 2'000'000;
    auto batches = mr::read_batches(mr::source::stream(endless_reader{&given}), options);
    std::size_t delivered = 0;
    constexpr int turns_to_use_up_the_sample = 15; // It is read at once, and has no rejects until its turn.
    for (int turn = 0; turn < turns_to_use_up_the_sample + 5; ++turn) {
        const mr::batch rows = *driven.block_on(batches.next());
        delivered += rows.row_count() * 4;
        test::settle(driven);
        if (turn < turns_to_use_up_the_sample) continue;
        const std::size_t reject_bytes = sizeof(mr::reject) + rows.rejects().front().message.size();
        CHECK((given - delivered) / 2 * reject_bytes <= options.memory_bytes);
    }
}

TEST_CASE("the default budget keeps every one of many workers busy") {
    constexpr std::size_t workers = 48;
    const std::size_t columns = GENERATE(2, 1000);
    const std::string row =
        test::repeat("abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijk,", columns - 1) + "z\n";
    const std::string text = test::repeat(row, (workers + 2) * (std::size_t{256} << 10U) / row.size());
    mr::executor many{{.threads = workers}};
    mr::table_options options;
    options.header = false;
    std::atomic<std::size_t> inside{0};
    const auto meet = [&](bool& met, const mr::batch&) {
        ++inside;
        met = test::eventually([&] { return inside >= workers; });
    };
    const auto all_met = [](bool& total, bool met) { total = total && met; };
    CHECK(many.block_on(mr::fold<mr::batch>(mr::source::borrow(text), true, meet, all_met, options)));
}

TEST_CASE("a type for every column lets the first rows of a silent stream through") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::atomic<std::size_t> given{0};
    std::atomic<int> cancels{0};
    mr::table_options options;
    options.header = GENERATE(true, false);
    options.schema = mr::schema::from_string("1:int64,2:int64");
    auto batches = mr::read_batches(mr::source::stream(endless_reader{&given, 12, &cancels}), options);
    const auto first = driven.spawn(batches.next());
    test::settle(driven);
    CHECK(first.done());
    driven.shutdown();
}

TEST_CASE("a load is planned at background priority") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::atomic<std::size_t> given{0};
    std::size_t given_meanwhile = 0;
    const auto busy = [&]() -> mr::task<void> {
        for (int turn = 0; turn < 4; ++turn) co_await mr::yield();
        given_meanwhile = given;
    };
    auto batches = mr::read_batches(mr::source::stream(endless_reader{&given}));
    driven.block_on(mr::when_all(batches.next(), busy()));
    CHECK(given_meanwhile == 0);
    driven.block_on(batches.close());
}

TEST_CASE("rows of a slow stream arrive before it ends, and a stalled read is cancelled however the consumer leaves") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::atomic<std::size_t> given{0};
    std::atomic<int> cancels{0};
    mr::table_options options;
    options.header = false;
    options.schema = mr::schema::from_string("a:int64,b:int64");
    auto batches = mr::read_batches(mr::source::stream(endless_reader{&given, 40, &cancels}), options);
    for (std::size_t count = 0; count < 10;) count += driven.block_on(batches.next())->row_count();
    test::settle(driven);
    REQUIRE(cancels == 0);

    SECTION("by close") { driven.block_on(batches.close()); }
    SECTION("by being cancelled") {
        const auto consume = [&]() -> mr::task<void> { co_await batches.next(); };
        const auto waiting = driven.spawn(consume());
        test::settle(driven);
        waiting.cancel();
        CHECK_THROWS_AS(driven.block_on(waiting), mr::cancelled);
    }
    SECTION("by dropping the generator") {
        batches = {};
        CHECK_FALSE(driven.run_for(1h));
    }
    SECTION("by shutdown") { driven.shutdown(); }
    CHECK(cancels == 1);
}

TEST_CASE("borrowed memory may be freed as soon as the generator is dropped") {
    for (int turn = 0; turn < 50; ++turn) {
        const std::string bytes = test::repeat("1,2\n", 50'000);
        mr::read_options options;
        options.chunk_bytes = 20'000;
        auto blocks = mr::read_records(mr::source::borrow(bytes), options);
        CHECK((*test::context().block_on(blocks.next()))[0][1] == "2");
    }
}

TEST_CASE("an unknown encoding is refused before the input is opened, so nothing is left reading it") {
    const mr::source once = test::trickle("n\n1\n", 100);
    mr::table_options options;
    options.encoding = "no-such-encoding";
    CHECK_THROWS_AS(test::context().block_on(mr::read_table(once, options)), mr::usage_error);
    CHECK(test::context().block_on(mr::read_table(once)).row_count() == 1);
}

TEST_CASE("no later input is opened in borrowed memory once the generator is dropped") {
    const int taken = GENERATE(range(1, 8));
    mr::executor driven{{.threads = mr::caller_driven}};
    {
        const std::string bytes = test::repeat("1,2\n", 10);
        const std::vector<mr::source> parts(50, mr::source::borrow(bytes));
        auto blocks = mr::read_records(mr::source::joined(parts));
        for (int turn = 0; turn < taken; ++turn) {
            test::settle(driven);
            REQUIRE(driven.block_on(blocks.next()));
        }
    }
    test::settle(driven); // AddressSanitizer sees a read here.
}

TEST_CASE("blocks and batches outlive their context, and what borrows from them goes stale") {
    std::optional<mr::record_block> block;
    std::optional<mr::batch> batch;
    {
        mr::context brief{{.threads = 2}};
        block = brief.block_on(mr::read_records(test::text("a,\"b\"\"c\"\n")).next());
        batch = brief.block_on(mr::read_batches(test::text("s\ntext\n")).next());
    }
    const mr::record record = (*block)[0];
    const mr::slice field = record[1];
    const mr::column column = batch->column("S");
    const mr::slice cell = column.strings()[0];
    CHECK(field == "b\"c");
    CHECK(cell == "text");
    CHECK_THROWS_AS(record[2], std::out_of_range);
    block.reset();
    batch.reset();
    CHECK_THROWS_AS(field.view(), mr::stale_slice);
    CHECK_THROWS_AS(record[0], mr::stale_slice);
    CHECK_THROWS_AS(cell.view(), mr::stale_slice);
    CHECK_THROWS_AS(column.strings(), mr::stale_slice);
}

TEST_CASE("progress rises to the size of the file") {
    const test::temporary_file file{"a,b\n" + test::repeat("1,2\n", 100'000)};
    std::vector<std::uint64_t> done;
    mr::table_options options;
    options.chunk_bytes = 10'000;
    options.on_progress = [&](const mr::progress& now) {
        done.push_back(now.bytes_total == 400'004U ? now.bytes_done : 0);
    };
    test::context().block_on(mr::read_table(file.path, options));
    CHECK(done.size() > 10);
    CHECK(std::ranges::is_sorted(done));
    CHECK(done.back() == 400'004);
}

TEST_CASE("a stream can be read only once") {
    const mr::source once = test::trickle("a\n", 1);
    CHECK(test::records_of(once).values == test::rows{{"a"}});
    CHECK_THROWS_AS(test::records_of(once), mr::usage_error);
}

TEST_CASE("a read that shutdown overtakes before its lanes start is cancelled") {
    mr::executor executor{{.threads = 1}};
    std::atomic<bool> started{false};
    const auto late = [&]() -> mr::task<void> {
        const std::stop_token token = co_await mr::get_stop_token();
        started = true;
        test::eventually([&] { return token.stop_requested(); });
        co_await mr::read_table(mr::source::memory("a,b\n1,2\n"));
    };
    const auto job = executor.spawn(late());
    REQUIRE(test::eventually([&] { return started.load(); }));
    executor.shutdown();
    CHECK_THROWS_AS(job.get(), mr::cancelled);
}
