#include "sources/folder.hpp"
#include "support/backends.hpp"

#include <millrace/io/detail/file_lock.hpp>

#ifndef _WIN32
#include <sys/stat.h>
#endif

namespace {

constexpr mr::detail::output_options appending{.append = true};
const std::string large_addition(1'100'000, 'x');

void write_to(const mr::sink& to, std::vector<std::string> pieces, mr::detail::output_options options = {}) {
    test::context().block_on(test::write_pieces(to, options, std::move(pieces)));
}

std::unique_ptr<mr::detail::output> opened_sink(const mr::sink& to, mr::detail::output_options options = {}) {
    return test::context().block_on(mr::detail::open_output(to, options));
}

/// Writes, waits to be cancelled, and then does as a writer does.
mr::task<void> write_until_cancelled(mr::sink to, std::atomic<bool>& written, bool& committed) {
    const auto opened = co_await mr::detail::open_output(std::move(to), mr::detail::output_options{});
    co_await opened->write("new");
    written = true;
    std::atomic<int> cancels{0};
    (void)co_await mr::as_result(test::forever(cancels));
    committed = (co_await mr::as_result(opened->commit())).has_value();
    co_await opened->abandon();
}

/// Starts a new file with a header, and ends the last line of an old one.
struct line_ender final : mr::detail::opening_maker {
    mr::task<std::string> opening(const mr::detail::existing_text* old) override {
        if (old == nullptr) co_return "a\n";
        last_byte = old->last_byte;
        co_return old->last_byte == '\n' ? "" : "\n";
    }
    std::optional<char> last_byte;
};

struct text_collector {
    text_collector() = default;
    text_collector(text_collector&&) = default;
    mr::task<void> write_all(std::string_view more) {
        text += more;
        co_return;
    }
    std::string text;
};

} // namespace

TEST_CASE("a file keeps its old content until the commit, and nothing stays beside it") {
    ON_EACH_BACKEND();
    const test::source_folder folder;
    const bool append = GENERATE(false, true);
    const std::string addition = GENERATE(std::string{"new\n"}, large_addition);
    const mr::sink to = folder.write("out.csv", "old\n");
    const auto opened = context->block_on(mr::detail::open_output(to, {.append = append}));
    context->block_on(opened->write("first\n"));
    context->block_on(opened->write(addition));
    CHECK(folder.read("out.csv") == "old\n");
    CHECK(test::content_of(folder.path) == "old\n");
    context->block_on(opened->commit());
    CHECK((folder.read("out.csv") == (append ? "old\nfirst\n" : "first\n") + addition));
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("an output that is dropped or cancelled leaves the old file alone") {
    const test::source_folder folder;
    const mr::sink to = folder.write("out.csv", "old\n");
    for (const bool append : {false, true})
        test::context().block_on(opened_sink(to, {.append = append})->write(large_addition));
    std::atomic<bool> written{false};
    bool committed = true;
    const auto writing = test::context().spawn(write_until_cancelled(to, written, committed));
    test::eventually([&] { return written.load(); });
    writing.cancel();
    test::context().block_on(writing);
    CHECK_FALSE(committed);
    CHECK(folder.read("out.csv") == "old\n");
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("a sink's errors name the path that was given") {
    const test::source_folder folder;
    const auto error_for = [](const std::filesystem::path& path) {
        return test::message_of<mr::io_error>([&] { write_to(path, {"x"}); });
    };
    CHECK(test::mentions(error_for(folder.at("none/out.csv")), "out.csv: cannot create"));
    CHECK(test::mentions(error_for(folder.path), "is a directory"));
    CHECK(test::mentions(error_for(folder.at(std::string_view{"a\0b", 3})), "NUL"));
    CHECK(folder.entry_count() == 0);
}

TEST_CASE("appending tells how the old text ends, and creates a missing file") {
    const test::source_folder folder;
    const auto last_byte = [&](const std::filesystem::path& path, mr::detail::output_options options) {
        line_ender maker;
        test::context().block_on(opened_sink(path, options)->begin(maker));
        return maker.last_byte;
    };
    CHECK_FALSE(last_byte(folder.at("log.csv"), appending));
    CHECK(folder.entry_count() == 0);
    write_to(folder.at("log.csv"), {"a\n1"}, appending);
    CHECK(last_byte(folder.at("log.csv"), appending) == '1');
    constexpr mr::detail::output_options packed{.append = true, .packing = mr::compression::gzip};
    CHECK_THROWS_AS(last_byte(folder.at("log.csv"), packed), mr::usage_error);
#ifdef MILLRACE_HAS_GZIP
    const std::string old = test::packed(mr::compression::gzip, "a\n7");
    CHECK(last_byte(folder.write("log.gz", old), packed) == '7');
    CHECK(test::fails_with("the file is gzip", [&] { last_byte(folder.at("log.gz"), appending); }));
    CHECK(test::fails_with("truncated", [&] { last_byte(folder.write("log.gz", old.substr(0, 25)), packed); }));
    CHECK(test::fails_with("padded", [&] { last_byte(folder.write("log.gz", old + std::string(9, '\0')), packed); }));
#endif
}

TEST_CASE("appends that overlap all succeed, and each follows the file as it is at its commit") {
    const test::source_folder folder;
    const bool exists = GENERATE(true, false);
    const mr::sink to = exists ? folder.write("log.csv", "a") : folder.at("log.csv");
    const auto small = opened_sink(to, appending);
    const auto large = opened_sink(to, appending);
    line_ender maker;
    for (const auto* each : {&small, &large}) test::context().block_on((*each)->begin(maker));
    test::context().block_on(small->write("1\n"));
    test::context().block_on(large->write(large_addition));
    test::context().block_on(small->commit());
    write_to(to, {"2"}, appending);
    test::context().block_on(large->commit());
    CHECK((folder.read("log.csv") == "a\n1\n2\n" + large_addition));
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("an appender does not look at a file that another has locked, and can be cancelled meanwhile") {
    const test::source_folder folder;
    const std::filesystem::path path = folder.write("log.gz", "\x1F\x8B\x08 half of a member");
    {
        const auto lock = mr::detail::file_lock::try_to_take(path, path);
        CHECK_THROWS_AS(test::context().block_on(mr::with_timeout(20ms, test::write_pieces(path, appending, {"1\n"}))),
                        mr::timed_out);
        folder.write("log.gz", "a\n");
    }
    write_to(path, {"1\n"}, appending);
    CHECK(folder.read("log.gz") == "a\n1\n");
}

TEST_CASE("a stream that cannot be copied is borrowed, and a descriptor is written where it stands") {
    text_collector collector;
    write_to(mr::sink::stream(collector), {"a\n", "1\n"});
    CHECK(collector.text == "a\n1\n");

    test::pipe pipe;
    write_to(mr::sink::descriptor(pipe.writer), {"a\n", "1\n"});
    pipe.close_writer();
    CHECK(test::content_of(mr::source::descriptor(pipe.reader)) == "a\n1\n");
}

#ifndef _WIN32
TEST_CASE("a new file has the old one's permissions from its first byte") {
    using std::filesystem::perms;
    const test::source_folder folder;
    const perms kept = GENERATE(perms{0600}, perms{0664}, perms{0750});
    std::filesystem::permissions(folder.write("out.csv"), kept);
    const auto opened = opened_sink(folder.at("out.csv"));
    for (const auto& each : std::filesystem::directory_iterator{folder.path})
        CHECK(each.status().permissions() == kept);
    test::context().block_on(opened->commit());
    CHECK(status(folder.at("out.csv")).permissions() == kept);

    write_to(folder.at("fresh.csv"), {});
    CHECK(status(folder.at("fresh.csv")).permissions() == status(folder.write("usual.csv")).permissions());
}

TEST_CASE("a link, a named pipe and a descriptor's path are written through, and not replaced") {
    const test::source_folder folder;
    std::filesystem::create_symlink("target.csv", folder.at("link.csv"));
    for (const char* text : {"dangling", "existing"}) {
        write_to(folder.at("link.csv"), {text});
        CHECK(folder.read("target.csv") == text);
    }
    CHECK(is_symlink(folder.at("link.csv")));

    REQUIRE(mkfifo(folder.at("pipe").c_str(), 0600) == 0);
    const auto writing = test::context().spawn(test::write_pieces(folder.at("pipe"), {}, {"through\n"}));
    CHECK(test::content_of(folder.at("pipe")) == "through\n");
    test::context().block_on(writing);
    CHECK(is_fifo(folder.at("pipe")));

    const std::unique_ptr<FILE, int (*)(FILE*)> log{std::fopen(folder.write("log", "1\n").c_str(), "a"), std::fclose};
    write_to("/dev/fd/" + std::to_string(fileno(log.get())), {"2\n"});
    CHECK(folder.read("log") == "1\n2\n");
}

TEST_CASE("a name may be as long as the system allows") {
    const test::source_folder folder;
    write_to(folder.at(std::string(255, 'n')), {"x"});
    CHECK(folder.read(std::string(255, 'n')) == "x");
}
#endif
