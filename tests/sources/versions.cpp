// A read gives one version of a file, or an error.

#include "sources/folder.hpp"

#include <millrace/io/simulation.hpp>

namespace {

/// Reads a table in small steps, and calls `change` once when it is under way.
test::outcome table_while(const mr::source& from, const std::function<void()>& change) {
    mr::table_options options;
    options.chunk_bytes = 4096;
    bool has_changed = false;
    options.on_progress = [&](const mr::progress& now) {
        if (now.bytes_done != 0 && !std::exchange(has_changed, true)) change();
    };
    return test::table_of(from, options);
}

void write_at(const std::filesystem::path& path, std::streamoff offset, std::string_view text) {
    std::fstream{path, std::ios::in | std::ios::out | std::ios::binary}.seekp(offset) << text;
}

/// An hour old, so that any write changes its time, however coarse the clock is.
std::filesystem::path aged(std::filesystem::path path) {
    last_write_time(path, last_write_time(path) - 1h);
    return path;
}

const std::string many_ones = "n\n" + test::repeat("1\n", 100'000);

} // namespace

TEST_CASE("a file that is overwritten during a read is an error") {
    const test::source_folder folder;
    const std::filesystem::path path = aged(folder.write("a.csv", many_ones));
    const std::string other = GENERATE(std::string{"2\n"}, test::repeat("2\n", 200'000));
    CHECK(test::mentions(table_while(path, [&] { write_at(path, 50'000, other); }).error, "was overwritten"));
}

TEST_CASE("a file that only grows is read as it was when opened, in every pass") {
    const test::source_folder folder;
    const std::filesystem::path path = aged(folder.write("a.csv", many_ones + "x\n"));
    const test::outcome read = table_while(path, [&] { std::ofstream{path, std::ios::app} << "y\n"; });
    CHECK(read.error.empty());
    CHECK(read.values.size() == 100'001);
}

#ifndef _WIN32 // Windows renames no file over one that is open.
TEST_CASE("a file that is renamed over between two passes gives the old version") {
    const test::source_folder folder;
    const std::filesystem::path path = folder.write("a.csv", many_ones + "x\n");
    const test::outcome read = table_while(path, [&] { std::filesystem::rename(folder.write("new", "n\n8\n"), path); });
    CHECK(read.error.empty());
    CHECK(read.values.size() == 100'001);
}

TEST_CASE("of many files, one that is replaced between two passes is an error, and a new one does not join") {
    const test::source_folder folder;
    folder.write("a.csv", "n\n007\n08\n");
    folder.write("b.csv", many_ones + "x\n");
    CHECK(table_while(folder.path, [&] { folder.write("c.csv", "n\n9\n"); }).values.size() == 100'003);

    folder.write("a.csv", "n\n7\n");
    const auto replace = [&] { std::filesystem::rename(folder.write(".new", "n\n8\n"), folder.at("a.csv")); };
    const test::outcome read = table_while(folder.path, replace);
    CHECK((test::mentions(read.error, "was replaced") || read.values.at(0).at(0) == "7"));
}
#endif

#ifdef MILLRACE_HAS_ZIP
namespace {

std::string one_row_zipped() {
    using namespace std::string_literals;
    // From Python's zipfile: a.csv, stored, which holds "n\n1\n".
    return "PK\3\4\24\0\0\0\0\0\0\0!\0V4\242\321\4\0\0\0\4\0\0\0\5\0\0\0a.csvn\0121\12PK\1\2\24"
           "\3\24\0\0\0\0\0\0\0!\0V4\242\321\4\0\0\0\4\0\0\0\5\0\0\0\0\0\0\0\0\0\0\0\200\1\0\0"
           "\0\0a.csvPK\5\6\0\0\0\0\1\0\1\0003\0\0\0'\0\0\0\0\0"s;
}

/// A store whose client blocks, and which counts the requests that are under way together.
struct blocking_zip_store {
    struct reader {
        blocking_zip_store* store;
        mr::task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) const {
            store->most_under_way = std::max(store->most_under_way.load(), ++store->under_way);
            co_await mr::sleep_for(std::chrono::milliseconds{1});
            --store->under_way;
            const auto copy = [&] {
                return store->bytes.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
            };
            co_return co_await mr::run_blocking(copy);
        }
    };

    /// Reads the archive's member twice at once, and gives both texts.
    mr::task<std::string> member_twice() {
        const mr::source archive = mr::source::ranged(reader{this}, bytes.size());
        const mr::detail::opened_source opened = co_await mr::detail::open_source(archive, test::roomy_limits);
        const mr::source member = opened.members.at(0);
        std::string first;
        std::string second;
        most_under_way = 0;
        co_await mr::when_all(test::drain_source(member, test::roomy_limits, 100, first),
                              test::drain_source(member, test::roomy_limits, 100, second));
        co_return first + second;
    }

    std::string bytes = one_row_zipped();
    std::atomic<int> under_way{0};
    std::atomic<int> most_under_way{0};
};

} // namespace

TEST_CASE("a zip archive is read by ranges without a thread to spare") {
    const std::size_t threads = GENERATE(false, true) ? mr::caller_driven : 2;
    blocking_zip_store store;
    mr::context context{{.threads = threads, .blocking_threads = 1}};
    CHECK(context.block_on(store.member_twice()) == "n\n1\nn\n1\n");
}

TEST_CASE("a zip archive's members are fetched side by side") {
    blocking_zip_store store;
    mr::simulation world{{.seed = 1}};
    CHECK(world.block_on(store.member_twice()) == "n\n1\nn\n1\n");
    CHECK(store.most_under_way == 2);
}

TEST_CASE("a zip archive is read by ranges, whose failure is the error") {
    const std::string archive = one_row_zipped();
    struct reader {
        const std::string* bytes;
        std::atomic<int>* calls_left;
        mr::task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) const {
            if (--*calls_left < 0) throw mr::io_error{{}, {}, "503 Slow Down"};
            co_return bytes->copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
        }
    };
    test::outcome read;
    for (int calls = 0; read.values.empty(); ++calls) {
        std::atomic<int> calls_left{calls};
        read = test::table_of(mr::source::ranged(reader{&archive, &calls_left}, archive.size()));
        REQUIRE((calls_left < 0 ? test::mentions(read.error, "503") : read.values == test::rows{{"1"}}));
    }
}
#endif
