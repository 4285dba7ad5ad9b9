// The linker sends the library's calls of write, pwrite, fsync, close, rename and link here. Asio's backend makes
// them all through the C library.

#include "sources/folder.hpp"

#include <cerrno>
#include <functional>
#include <set>

#include <sys/stat.h>
#include <unistd.h>

namespace {

std::atomic<int> calls_until_fault{-1};
std::atomic<const char*> failed_call{nullptr};
std::atomic<int> last_written{-1};
std::function<void()> before_naming;
bool links_are_refused = false;

bool fails(const char* call) noexcept {
    if (calls_until_fault-- != 0) return false;
    failed_call = call;
    errno = EIO;
    return true;
}

bool is_of_type(int descriptor, mode_t type) noexcept {
    struct stat facts{};
    return fstat(descriptor, &facts) == 0 && (facts.st_mode & S_IFMT) == type;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" {
ssize_t __real_write(int descriptor, const void* bytes, size_t size);
ssize_t __real_pwrite64(int descriptor, const void* bytes, size_t size, off_t offset);
int __real_fsync(int descriptor);
int __real_close(int descriptor);
int __real_rename(const char* from, const char* to);
int __real_link(const char* from, const char* to);

// Each write is short, so that a fault also comes in the middle of a piece.
ssize_t __wrap_write(int descriptor, const void* bytes, size_t size) {
    if (!is_of_type(descriptor, S_IFREG)) return __real_write(descriptor, bytes, size);
    last_written = descriptor;
    return fails("write") ? -1 : __real_write(descriptor, bytes, size > 2 ? size - 2 : size);
}

ssize_t __wrap_pwrite64(int descriptor, const void* bytes, size_t size, off_t offset) {
    return fails("write") ? -1 : __real_pwrite64(descriptor, bytes, size > 8 ? size / 2 : size, offset);
}

int __wrap_fsync(int descriptor) {
    return fails(is_of_type(descriptor, S_IFDIR) ? "folder sync" : "sync") ? -1 : __real_fsync(descriptor);
}

int __wrap_close(int descriptor) {
    int written = descriptor;
    const bool was_written = last_written.compare_exchange_strong(written, -1);
    const int result = __real_close(descriptor);
    return was_written && fails("close") ? -1 : result;
}

int __wrap_rename(const char* from, const char* to) {
    if (before_naming) before_naming();
    return fails("rename") ? -1 : __real_rename(from, to);
}

// A link is how an append names a file that it creates.
int __wrap_link(const char* from, const char* to) {
    if (before_naming) before_naming();
    if (!links_are_refused) return fails("rename") ? -1 : __real_link(from, to);
    errno = EPERM;
    return -1;
}
}
// NOLINTEND(readability-identifier-naming)

TEST_CASE("whichever write, sync, close or rename fails, it is an error and the old file is intact") {
    const bool exists = GENERATE(true, false);
    const bool append = GENERATE(true, false);
    const bool sync = GENERATE(true, false);
    const std::string addition = GENERATE(std::string{"3,4\n"}, std::string(1'100'000, 'x'));
    CAPTURE(exists, append, sync, addition.size());
    mr::context context{{.threads = 2, .backend = mr::backend::asio}};
    const test::source_folder folder;
    if (exists) folder.write("out.csv", "old\n");

    std::vector<std::string> faults;
    for (int step = 0;; ++step) {
        failed_call = nullptr;
        calls_until_fault = step;
        const std::string error = test::message_of<mr::io_error>(
            [&] { context.block_on(test::write_pieces(folder.at("out.csv"), {append, sync}, {"1,2\n", addition})); });
        calls_until_fault = -1;
        if (failed_call == nullptr) break;
        if (faults.empty() || faults.back() != failed_call.load()) faults.emplace_back(failed_call);
        CAPTURE(step, faults.back(), error);
        REQUIRE(test::mentions(error, "out.csv: cannot"));
        REQUIRE(folder.entry_count() == (exists ? 1 : 0));
        REQUIRE(folder.read("out.csv") == (exists ? "old\n" : ""));
    }
    CHECK((folder.read("out.csv") == (exists && append ? "old\n1,2\n" : "1,2\n") + addition));

    std::vector<std::string> expected{"write", "sync", "close", "rename", "folder sync"};
    const bool is_in_place = exists && append && addition.size() < 100;
    if (is_in_place) expected.resize(3);
    if (!sync) std::erase_if(expected, [](const std::string& call) { return call.ends_with("sync"); });
    CHECK(faults == expected);
}

TEST_CASE("an append that creates a file adds to one that appears at the last moment") {
    mr::context context{{.threads = 2, .backend = mr::backend::asio}};
    const test::source_folder folder;
    calls_until_fault = -1;
    before_naming = [&] {
        if (!exists(folder.at("out.csv"))) folder.write("out.csv", "theirs\n");
    };
    CHECK_NOTHROW(context.block_on(test::write_pieces(folder.at("out.csv"), {.append = true}, {"ours\n"})));
    before_naming = nullptr;
    CHECK(folder.read("out.csv") == "theirs\nours\n");
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("an append creates a file where there are no hard links") {
    mr::context context{{.threads = 2, .backend = mr::backend::asio}};
    const test::source_folder folder;
    calls_until_fault = -1;
    links_are_refused = true;
    CHECK_NOTHROW(context.block_on(test::write_pieces(folder.at("out.csv"), {.append = true}, {"ours\n"})));
    links_are_refused = false;
    CHECK(folder.read("out.csv") == "ours\n");
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("whichever write, sync or rename of a segment writer fails, a restart gives every row and reject once") {
    mr::context context{{.threads = 2, .backend = mr::backend::asio}};
    const test::temporary_file log{"n\n1\nbad\n2\n3\n4\nworse\n5\n"};
    const bool closes_after_failure = GENERATE(false, true);
    mr::table_options reading;
    reading.schema = mr::schema::from_string("n:int64");
    reading.on_error = mr::on_error::skip;
    reading.chunk_bytes = 6;
    mr::segment_options writing;
    writing.segment_bytes = 16;

    std::optional<mr::segment_writer> out;
    const auto ship = [&](std::filesystem::path folder) -> mr::task<void> {
        out = co_await mr::segment_writer::open(folder, writing);
        reading.resume = out->position();
        auto batches = mr::read_batches(log.path, reading);
        while (const auto rows = co_await batches.next()) {
            co_await out->write(*rows);
            co_await out->commit(rows->position());
        }
        co_await out->close();
    };
    std::set<std::string> faults;
    for (int step = 0;; ++step) {
        const test::source_folder folder;
        failed_call = nullptr;
        calls_until_fault = step;
        const std::string error = test::message_of<mr::io_error>([&] { context.block_on(ship(folder.path)); });
        calls_until_fault = -1;
        if (failed_call == nullptr) break;
        faults.emplace(failed_call);
        CAPTURE(step, failed_call.load(), error);
        REQUIRE(test::mentions(error, "cannot"));
        if (out && closes_after_failure) context.block_on(out->close());
        out.reset();
        context.block_on(ship(folder.path));
        out.reset();
        REQUIRE(test::table_of(folder.path).values == test::rows{{"1"}, {"2"}, {"3"}, {"4"}, {"5"}});
        REQUIRE(test::lines_of(folder.at(".rejects.jsonl")).values.size() == 2);
    }
    CHECK(faults == std::set<std::string>{"write", "sync", "close", "rename", "folder sync"});
}
