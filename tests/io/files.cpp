#include "support/backends.hpp"

#ifdef __linux__
#include <sys/stat.h>

#include <fstream>
#endif

using test::bytes_of;
using test::mentions;

TEST_CASE("a file with a non-ASCII name is written, synced and read back, also past 4 GiB") {
    ON_EACH_BACKEND();
    const test::temporary_file scratch{"old content", u8" größe 東京.bin"};
    constexpr std::uint64_t beyond_4_gib = (std::uint64_t{5} << 30U) + 1;
    const auto file = context->block_on(mr::file::open(scratch.path, {.access = mr::file_access::write}));
    CHECK(context->block_on(file.size()) == 0);
    std::string text = "hello";
    CHECK(context->block_on(file.write_at(1, bytes_of(text))) == 5);
    context->block_on(file.sync());
    CHECK(context->block_on(mr::read_file(scratch.path)) == std::string{"\0hello", 6});

    context->block_on(file.write_at(beyond_4_gib, bytes_of(text)));
    CHECK(context->block_on(file.size()) == beyond_4_gib + 5);
    text = "........";
    CHECK(context->block_on(file.read_at(beyond_4_gib + 2, bytes_of(text))) == 3);
    CHECK(text == "llo.....");
    CHECK(context->block_on(file.read_at(beyond_4_gib + 5, bytes_of(text))) == 0);
    CHECK(context->block_on(file.read_at(0, {})) == 0);
}

TEST_CASE("what the system refuses is an io_error with the code and the path") {
    ON_EACH_BACKEND();
    const test::temporary_file scratch{"abc"};
    const auto code_of = [&](auto work) {
        try {
            context->block_on(std::move(work));
        } catch (const mr::io_error& failure) {
            CHECK(mentions(failure.what(), "millrace-"));
            return failure.code();
        }
        return std::error_code{};
    };
    CHECK(code_of(mr::file::open(scratch.path.string() + ".missing")) == std::errc::no_such_file_or_directory);
    CHECK(code_of(mr::file::open(scratch.path.string() + '\0' + "x")) == std::errc::invalid_argument);
    const auto file = context->block_on(mr::file::open(scratch.path));
    std::string text = "x";
    CHECK(code_of(file.write_at(0, bytes_of(text))));
    CHECK(code_of(file.read_at(mr::unlimited, bytes_of(text))) == std::errc::invalid_argument);
    CHECK_THROWS_AS(mr::executor{}.block_on(mr::read_file(scratch.path)), mr::usage_error);
}

TEST_CASE("thousands of reads at once overflow no queue") {
    ON_EACH_BACKEND();
    const std::string content = test::random{1}.digits(3000 * 7);
    const test::temporary_file scratch{content};
    const auto file = context->block_on(mr::file::open(scratch.path));
    std::string copy(content.size(), ' ');
    std::vector<mr::read_operation> reads;
    for (std::size_t at = 0; at < copy.size(); at += 7)
        reads.push_back(file.read_at(at, bytes_of(copy).subspan(at, 7)));
    const auto given = context->block_on(mr::when_all(std::move(reads)));
    CHECK(given == std::vector<std::size_t>(3000, 7));
    CHECK((copy == content));
}

TEST_CASE("a direct read bypasses the cache") {
    ON_EACH_BACKEND();
    const test::temporary_file scratch{std::string(4096, 'a') + std::string(4096, 'b')};
    const auto opened = context->block_on(mr::as_result(mr::file::open(scratch.path, {.direct = true})));
    if (!opened) {
        CHECK(mentions(test::message_of<mr::io_error>([&] { opened.value(); }),
                       "cannot open")); // Not on every file system.
        return;
    }
    struct alignas(4096) page : std::array<std::byte, 4096> {};
    const auto into = std::make_unique<page>();
    CHECK(context->block_on(opened->read_at(4096, *into)) == 4096);
    CHECK(std::ranges::count(*into, std::byte{'b'}) == 4096);
}

TEST_CASE("a pipe is read as it is written, and a wait on it can be cancelled") {
    ON_EACH_BACKEND();
    test::pipe ends;
    auto lines = mr::read_lines(mr::source::descriptor(ends.reader));
    ends.write("first\n");
    CHECK((*context->block_on(lines.next()))[0] == "first");
    SECTION("to its end") {
        ends.write("second");
        ends.close_writer();
        CHECK((*context->block_on(lines.next()))[0] == "second");
        CHECK_FALSE(context->block_on(lines.next()));
    }
    SECTION("by a timeout") { CHECK_THROWS_AS(context->block_on(mr::with_timeout(5ms, lines.next())), mr::timed_out); }
}

#ifdef __linux__
TEST_CASE("a file whose size lies, and a named pipe, are read to their real end") {
    ON_EACH_BACKEND();
    std::string version;
    std::getline(std::ifstream{"/proc/version"}, version);
    CHECK(context->block_on(mr::read_file("/proc/version")) == version + '\n');
    CHECK(test::lines_of("/proc/version", {}, *context).values == test::rows{{version}});

    const test::temporary_file named{""};
    std::filesystem::remove(named.path);
    REQUIRE(mkfifo(named.path.c_str(), 0600) == 0);
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(5ms, mr::read_file(named.path))), mr::timed_out);
    const auto reading = context->spawn(mr::read_file(named.path));
    std::ofstream{named.path} << std::string(200'000, 'x');
    CHECK(context->block_on(reading).size() == 200'000);
}

TEST_CASE("asking for io_uring where it is refused names the likely cause") {
    if (test::backends().size() == 1) return;
    std::string message;
    test::without_io_uring(
        [&] { message = test::message_of<mr::io_error>([] { mr::context{{.backend = mr::backend::uring}}; }); });
    CHECK(mentions(message, "seccomp"));
}
#endif
