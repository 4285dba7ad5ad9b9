#include "runtime/waits.hpp"
#include "sources/folder.hpp"

namespace {

/// An object store that counts what it is asked, and can hold its answers back.
struct counted_store {
    explicit counted_store(std::size_t rows) {
        for (std::size_t row = 0; row < rows; ++row) bytes += std::to_string(row) + ",some text to fill the row\n";
    }

    struct reader {
        counted_store* store;
        mr::task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) const {
            return store->answer(offset, into);
        }
    };

    mr::source as_source() { return mr::source::ranged(reader{this}, bytes.size()); }

    mr::task<std::size_t> answer(std::uint64_t offset, std::span<std::byte> into) {
        ++requests;
        asked_bytes += into.size();
        if (offset >= holds_from) {
            ++waiting;
            const auto released = co_await mr::as_result(gate.receive());
            --waiting;
            released.value();
        }
        if (offset + into.size() > fails_from) throw std::runtime_error{"503 Slow Down"};
        co_return bytes.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
    }

    std::string bytes;
    std::uint64_t holds_from = ~0ULL;
    std::uint64_t fails_from = ~0ULL;
    mr::channel<int> gate{1};
    std::atomic<std::size_t> requests{0}, asked_bytes{0}, waiting{0};
};

mr::detail::inflate_limits with_budget(std::size_t ahead_bytes) {
    mr::detail::inflate_limits limits = test::roomy_limits;
    limits.ahead_bytes = ahead_bytes;
    return limits;
}

} // namespace

TEST_CASE("a ranged source asks for each byte once, whatever the size of the reads") {
    counted_store store{10'000};
    const std::size_t step = GENERATE(100U, 4096U, 10'000U, 1'000'000U);
    CHECK(test::content_of(store.as_source(), with_budget(64 << 10), step) == store.bytes);
    CHECK(store.asked_bytes == store.bytes.size());
    CHECK(store.requests == store.bytes.size() / 8192 + 1);
}

TEST_CASE("a ranged source has many requests under way, within its budget") {
    counted_store store{10'000};
    store.holds_from = 1;
    std::string bytes;
    const auto reading =
        test::context().spawn(test::drain_source(store.as_source(), with_budget(64 << 10), 999, bytes));
    test::eventually([&] { return store.waiting == 8; });
    CHECK(store.asked_bytes == 8192 + (64 << 10));
    store.gate.close();
    test::context().block_on(reading);
    CHECK(bytes == store.bytes);
}

TEST_CASE("closing a ranged input cancels its requests and waits for them") {
    counted_store store{10'000};
    store.holds_from = 2 * 8192;
    mr::context& context = test::context();
    const auto opened = context.block_on(mr::detail::open_input(store.as_source(), with_budget(64 << 10)));
    opened->stop_at(5 * 8192);
    std::vector<std::byte> start(9000);
    context.block_on(opened->read(0, start));
    test::eventually([&] { return store.waiting == 3; });
    context.block_on(opened->close());
    CHECK(store.waiting == 0);
    CHECK(store.requests == 5);
}

TEST_CASE("a short or failed range is an error, and never a short table") {
    counted_store store{30'000};
    CHECK(test::lines_of(store.as_source()).values.size() == 30'000);
    const mr::source shrunk = mr::detail::named_source(store.as_source(), "s3://bucket/key");
    store.bytes.resize(store.bytes.rfind('\n', 600'000) + 1);
    const std::string error = test::table_of(shrunk).error;
    CHECK(error.starts_with("s3://bucket/key: the range of"));
    store.fails_from = 400'000;
    CHECK_THROWS_WITH(test::content_of(store.as_source()), "503 Slow Down");
}

TEST_CASE("a ranged source can be split, and read again") {
    counted_store store{30'000};
    const mr::source object = store.as_source();
    const auto points = test::context().block_on(mr::split_points(object, 3));
    test::rows joined;
    for (std::size_t part = 0; part + 1 < points.size(); ++part) {
        mr::read_options options;
        options.byte_range = {points[part], points[part + 1]};
        const test::rows values = test::records_of(object, options).values;
        joined.insert(joined.end(), values.begin(), values.end());
    }
    CHECK(points.size() > 2);
    CHECK(joined == test::records_of(test::text(store.bytes)).values);
}
