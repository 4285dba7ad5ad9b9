#include "support/support.hpp"

// The memory that all the reads and writes of a context share.

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// An upload that sends its text, and then ends or falls silent.
struct scripted_upload {
    std::string_view rest;
    bool stalls = false;
    mr::async_semaphore* has_sent_all = nullptr;

    mr::task<std::size_t> read_some(std::span<std::byte> into) {
        if (rest.empty() && stalls) {
            if (has_sent_all != nullptr) has_sent_all->release();
            co_await mr::sleep_for(1h);
        }
        const std::size_t count = rest.copy(reinterpret_cast<char*>(into.data()), into.size());
        rest.remove_prefix(count);
        co_return count;
    }
};

mr::task<std::size_t> rows_of_upload(mr::source upload) {
    std::size_t rows = 0;
    auto batches = mr::read_batches(std::move(upload));
    while (const auto next = co_await batches.next()) rows += next->row_count();
    co_return rows;
}

mr::task<void> watch_charges(const mr::context& context, std::uint64_t& peak) {
    for (;;) {
        peak = std::max(peak, context.counters().charged_bytes);
        co_await mr::sleep_for(1ms);
    }
}

/// A list whose items are mostly empty, though each has room for 1,350 numbers.
std::string sparse_list(std::size_t items) {
    std::string full;
    for (int outer = 0; outer < 15; ++outer) {
        full += (outer == 0 ? "{\"t" : ",\"t") + std::to_string(outer) + "\":";
        for (int inner = 0; inner < 90; ++inner)
            full += (inner == 0 ? "{\"k" : ",\"k") + std::to_string(inner) + "\":1";
        full += '}';
    }
    return "{\"e\":[" + full + "}" + test::repeat(",{}", items) + "]}\n";
}

} // namespace

TEST_CASE("stalled uploads stay within the context's budget, and a new client is served") {
    constexpr std::size_t budget_bytes = 48 * mebibyte;
    const std::string long_line = test::repeat("a,b\n1,2\n", GENERATE(1, 20'000)) + std::string(2 * mebibyte, 'x');
    const std::string ordinary = "a,b\n" + test::repeat("1,2\n", 50'000);
    const std::string long_rows = "a,b\n" + test::repeat("1," + std::string(mebibyte, 'y') + '\n', 2);
    std::uint64_t peak = 0;
    mr::context context{{.threads = 2, .memory_bytes = budget_bytes}};
    const mr::job<void> watcher = context.spawn(watch_charges(context, peak));
    mr::async_semaphore has_sent_all{0};
    std::vector<mr::job<std::size_t>> stalled;
    stalled.reserve(24);
    while (stalled.size() < 24)
        stalled.push_back(
            context.spawn(rows_of_upload(mr::source::stream(scripted_upload{long_line, true, &has_sent_all}))));
    context.block_on(has_sent_all.acquire());

    CHECK(context.block_on(rows_of_upload(mr::source::stream(scripted_upload{ordinary}))) == 50'000);
    CHECK(context.block_on(rows_of_upload(mr::source::stream(scripted_upload{long_rows}))) == 2);

    std::size_t revoked = 0;
    for (const mr::job<std::size_t>& each : stalled) each.cancel();
    for (mr::job<std::size_t>& each : stalled) {
        const std::string message = test::message_of<std::exception>([&] { context.block_on(std::move(each)); });
        revoked += test::mentions(message, "more than its share of the context's 50331648 bytes") ? 1 : 0;
    }
    context.shutdown();
    CHECK(revoked != 0);
    CHECK(peak > budget_bytes / 4);
    CHECK(peak <= budget_bytes);
    CHECK(context.counters().charged_bytes == 0);
}

TEST_CASE("reads of stored text take turns at a small budget, and none of them fails") {
    const std::string long_rows = "a,b\n" + test::repeat("1," + std::string(mebibyte / 2, 'y') + '\n', 3);
    mr::context context{{.threads = 2, .memory_bytes = 2 * mebibyte}};
    std::vector<mr::task<std::size_t>> reads(12);
    for (mr::task<std::size_t>& each : reads) each = rows_of_upload(mr::source::borrow(long_rows));
    const std::vector<std::size_t> rows = context.block_on(mr::when_all(std::move(reads)));
    CHECK(rows == std::vector<std::size_t>(12, 3));
}

TEST_CASE("a consumer that reads several sources in turn is not held up for good by a small budget") {
    const std::string text = test::repeat(std::string(mebibyte / 2, 'y') + '\n', 3);
    const auto merge = [&]() -> mr::task<std::size_t> {
        auto left = mr::read_lines(mr::source::borrow(text));
        auto right = mr::read_lines(mr::source::borrow(text));
        std::size_t lines = 0;
        while (const auto from_left = co_await left.next()) {
            const auto from_right = co_await right.next();
            lines += from_left->size() + (from_right ? from_right->size() : 0);
        }
        while (const auto rest = co_await right.next()) lines += rest->size();
        co_return lines;
    };
    mr::context context{{.threads = 2, .memory_bytes = mebibyte}};
    CHECK(context.block_on(merge()) == 6);
}

TEST_CASE("the blocks and batches that a consumer keeps are not charged") {
    const std::string text = "a,b\n" + test::repeat("1,2\n", 300'000);
    mr::context context{{.threads = 2}};
    const auto charged_while_kept = [&]<class Item>(mr::async_generator<Item> items) -> mr::task<std::uint64_t> {
        std::vector<Item> kept;
        while (auto next = co_await items.next()) kept.push_back(std::move(*next));
        co_await items.close();
        co_return context.counters().charged_bytes;
    };
    CHECK(context.block_on(charged_while_kept(mr::read_records(mr::source::borrow(text)))) == 0);
    CHECK(context.block_on(charged_while_kept(mr::read_batches(mr::source::borrow(text)))) == 0);
}

TEST_CASE("a row whose empty items would fill the memory is refused, with a way to read it") {
    const std::string text = sparse_list(40'000);
    const std::string one_item = sparse_list(0);
    mr::context context{{.threads = 2}};
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.schema = context.block_on(mr::read_table(mr::source::borrow(one_item), options)).schema();
    options.memory_bytes = 16 * mebibyte;
    const auto read = [&] { return context.block_on(mr::read_table(mr::source::borrow(text), options)); };
    CHECK(test::mentions(test::message_of<mr::parse_error>(read), "more than 33554432 bytes of columns"));
    options.schema = mr::schema::from_string("e:json");
    CHECK(read().row_count() == 1);
}

TEST_CASE("such a row is refused too if it widens its column late") {
    const std::string text = test::repeat("{\"e\":[]}\n", 12'000) + sparse_list(6'000);
    mr::context context{{.threads = 2}};
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.allow_schema_change = true;
    options.memory_bytes = 16 * mebibyte;
    auto batches = mr::read_batches(mr::source::borrow(text), options);
    const auto read = [&] {
        while (context.block_on(batches.next())) {}
    };
    CHECK(test::mentions(test::message_of<mr::parse_error>(read), "more than 33554432 bytes of columns"));
}

TEST_CASE("newcomers cannot keep an old read from its turn at the budget") {
    using mr::detail::memory_account;
    const auto turns_until_served = []() -> mr::task<int> {
        memory_account oldest{mr::detail::current_scheduler()};
        auto holder = std::make_unique<memory_account>(mr::detail::current_scheduler());
        memory_account::time_point time = mr::now();
        holder->ask(mebibyte, time);
        for (int turns = 0; turns != 100; ++turns) {
            time += 2ms;
            if (oldest.ask(mebibyte, time) == memory_account::verdict::go_on) co_return turns;
            auto newcomer = std::make_unique<memory_account>(mr::detail::current_scheduler());
            newcomer->ask(mebibyte, time += 2ms);
            holder = std::move(newcomer); // The earlier holder ends, while both of the others wait.
        }
        co_return 100;
    };
    mr::context context{{.threads = 1, .memory_bytes = mebibyte}};
    const int turns = context.block_on(turns_until_served());
    CHECK(turns > 1);
    CHECK(turns < 10);
}
