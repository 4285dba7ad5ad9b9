#include "sources/folder.hpp"
#include "support/backends.hpp"

// Windows renames no file over one that is open, and has no event to wait for.
#ifdef __linux__

namespace {

/// A followed log, whose reader runs only while it is asked for more.
struct followed_log {
    explicit followed_log(std::string_view start, mr::executor& on = test::context(), const char* name = "app.log")
        : context{on}, path{folder.write(name, start)},
          opened{on.block_on(mr::detail::open_input(mr::source::follow(path), test::roomy_limits))} {}

    void append(std::string_view text, std::string_view name = "app.log") const {
        std::ofstream{folder.at(name), std::ios::app} << text;
    }
    void rename(std::string_view from, std::string_view to) const {
        std::filesystem::rename(folder.at(from), folder.at(to));
    }

    mr::task<std::string> more(std::size_t bytes) {
        std::string text(bytes, '\0');
        for (std::size_t done = 0; done < bytes;) {
            const std::size_t count = co_await opened->read(given, test::bytes_of(text).subspan(done));
            done += count;
            given += count;
        }
        co_return text;
    }

    /// The limit is only there to fail instead of hanging.
    void expect(std::string_view text) { CHECK(context.block_on(mr::with_timeout(60s, more(text.size()))) == text); }

    mr::executor& context;
    test::source_folder folder;
    std::filesystem::path path;
    std::unique_ptr<mr::detail::input> opened;
    std::uint64_t given = 0;
};

mr::task<std::vector<std::string>> first_lines_of(mr::source from, std::size_t count) {
    std::vector<std::string> lines;
    auto blocks = mr::read_lines(std::move(from));
    while (lines.size() < count) {
        const auto block = co_await blocks.next();
        for (const mr::slice line : *block) lines.emplace_back(line.view());
    }
    co_await blocks.close();
    co_return lines;
}

/// Rotates the file once its first row has been delivered.
mr::task<test::rows> rows_across_a_rotation(const test::source_folder& folder) {
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64,s:string");
    auto batches = mr::read_batches(mr::source::follow(folder.write("log.csv", "n,s\n1,a\n")), options);
    test::outcome seen;
    seen.add(*co_await batches.next());
    std::filesystem::rename(folder.at("log.csv"), folder.at("old.csv"));
    folder.write("log.csv", "n,s\n2,b\n");
    seen.add(*co_await batches.next());
    co_await batches.close();
    co_return seen.values;
}

} // namespace

TEST_CASE("a follower gives what is appended, and can be cancelled while it waits") {
    ON_EACH_BACKEND();
    followed_log log{"one\ntw", *context};
    log.expect("one\ntw");
    const auto waiting = context->spawn(log.more(2));
    log.append("o\n");
    CHECK(context->block_on(waiting) == "o\n");
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(1ms, log.more(1))), mr::timed_out);
    CHECK(test::fails_with("none: cannot open", [&] { test::content_of(mr::source::follow(log.folder.at("none"))); }));
    CHECK(test::fails_with("is a directory", [&] { test::content_of(mr::source::follow(log.folder.path)); }));
}

TEST_CASE("a follower starts again after a truncation, even if the file has outgrown its place") {
    followed_log log{"one\nhalf"};
    log.expect("one\nhalf");
    log.folder.write("app.log", "a much longer line\n");
    log.expect("\na much longer line\n");
    log.folder.write("app.log", "x\n");
    log.expect("x\n");
    log.folder.write("app.log", std::string(100'000, '\0') + "after a hole\n");
    log.expect("after a hole\n");
}

TEST_CASE("a follower finishes a rotated file, which its writer leaves only later") {
    followed_log log{"1\n"};
    log.rename("app.log", "app.log.1");
    log.append("");
    log.expect("1\n");
    CHECK_THROWS_AS(log.context.block_on(mr::with_timeout(5ms, log.more(1))), mr::timed_out);
    log.append("2\n", "app.log.1");
    log.append("1\n2\n3\n");
    log.expect("2\n1\n2\n3\n");
    std::filesystem::remove(log.path);
    log.append("4\n");
    log.expect("4\n");
}

TEST_CASE("a follower that is several rotations behind reads every file") {
    followed_log log{"0\n"};
    for (int turn = 1; turn <= 4; ++turn) {
        for (int age = turn - 1; age >= 0; --age)
            log.rename(age == 0 ? "app.log" : "app.log." + std::to_string(age), "app.log." + std::to_string(age + 1));
        log.append(turn == 2 ? "" : std::to_string(turn) + '\n');
    }
    log.expect("0\n1\n3\n4\n");
}

TEST_CASE("a follower repeats nothing when a longer copy replaces the file") {
    followed_log log{"n\n1\n"};
    log.expect("n\n1\n");
    const std::string large = test::repeat("2\n", 600'000);
    log.context.block_on(test::write_pieces(log.path, {.append = true}, {large}));
    log.expect("2\n2\n");
    log.context.block_on(log.more(large.size() - 4));
    log.context.block_on(test::write_pieces(log.path, {}, {"other\n"}));
    log.expect("other\n");
}

TEST_CASE("a follower goes with a link that is pointed at a new file") {
    const test::source_folder folder;
    std::filesystem::create_symlink(folder.write("days/1.log", "1\n"), folder.at("current"));
    const auto lines = test::context().spawn(first_lines_of(mr::source::follow(folder.at("current")), 1));
    CHECK(test::context().block_on(lines) == std::vector<std::string>{"1"});

    followed_log log{"1\n"};
    std::filesystem::create_symlink(folder.write("days/2.log", "2\n"), log.folder.at("next"));
    log.rename("next", "app.log");
    log.expect("1\n2\n");
    std::filesystem::remove(folder.at("days/2.log"));
    folder.write("days/2.log", "3\n");
    log.expect("3\n");
}

TEST_CASE("a follower drops a later file's byte order mark, and its header if there is one") {
    followed_log log{"\xEF\xBB\xBFid\n1\n"};
    const bool has_header = GENERATE(false, true);
    if (has_header) log.opened->expect_header();
    log.expect("\xEF\xBB\xBFid\n1\n");
    log.rename("app.log", "old");
    log.append("\xEF\xBB\xBFi");
    const auto waiting = log.context.spawn(log.more(has_header ? 2 : 5));
    log.append("d\n2\n");
    CHECK(log.context.block_on(waiting) == (has_header ? "2\n" : "id\n2\n"));
}

TEST_CASE("a follower takes no first record of JSON for a header") {
    followed_log log{" {}\n"};
    log.opened->expect_header();
    log.expect(" {}\n");
    log.rename("app.log", "old");
    log.append(" {}\n");
    log.expect(" {}\n");
}

TEST_CASE("a follower goes on when a folder above its file is swapped, or removed and made anew") {
    followed_log log{"1\n", test::context(), "app/logs/a"};
    log.expect("1\n");
    const auto while_it_waits = [&](const std::function<void()>& change) {
        const auto waiting = log.context.spawn(log.more(2));
        REQUIRE(test::eventually([&] { return test::mentions(to_string(log.context.dump()), "(inotify)"); }));
        change();
        return log.context.block_on(mr::with_timeout(60s, waiting));
    };
    log.folder.write("new/logs/a", "2\n");
    CHECK(while_it_waits([&] {
              log.rename("app", "old");
              log.rename("new", "app");
          }) == "2\n");
    std::filesystem::remove(log.path);
    CHECK(while_it_waits([&] {
              std::filesystem::remove(log.path.parent_path());
              log.folder.write("app/logs/a", "2\n3\n"); // It only starts as the old one did.
          }) == "2\n");
    log.expect("3\n");
    std::filesystem::remove_all(log.folder.at("old"));
    std::filesystem::rename(log.folder.write("copy", "2\n3\n4\n"), log.path);
    log.expect("4\n");
}

TEST_CASE("a file in a folder that was swapped unseen is no longer copy") {
    followed_log log{"1\n", test::context(), "app/a"};
    log.expect("1\n");
    log.folder.write("new/a", "1\n2\n");
    log.rename("app", "old");
    log.rename("new", "app");
    log.expect("1\n2\n");
}

TEST_CASE("a follower still knows a longer copy after its folder has been away") {
    followed_log log{"1\n", test::context(), "app/a"};
    log.expect("1\n");
    const auto let_it_look = [&] {
        const auto waiting = log.context.spawn(log.more(1));
        REQUIRE(test::eventually([&] { return test::mentions(to_string(log.context.dump()), "(inotify)"); }));
        waiting.cancel();
        CHECK_THROWS_AS(log.context.block_on(waiting), mr::cancelled);
    };
    log.rename("app", "away");
    let_it_look();
    log.rename("away", "app");
    let_it_look();
    let_it_look();
    std::filesystem::rename(log.folder.write("copy", "1\n2\n"), log.path);
    log.expect("2\n");
}

TEST_CASE("a followed table has its header once") {
    const test::source_folder folder;
    CHECK(test::context().block_on(mr::with_timeout(60s, rows_across_a_rotation(folder))) ==
          test::rows{{"1", "a"}, {"2", "b"}});
}

TEST_CASE("a follower loses and repeats no line of a writer that rotates at random") {
    const auto seed = GENERATE(range(0U, 4U));
    CAPTURE(seed);
    test::random random{seed};
    followed_log log{"start\n"};
    std::string all = "start\n";
    for (int line = 0; line < 1500; ++line) all += std::to_string(line) + '\n';
    const auto reading = log.context.spawn(mr::with_timeout(60s, log.more(all.size())));
    for (int line = 0; line < 1500; ++line) {
        const std::string text = std::to_string(line) + '\n';
        const std::size_t cut = random.below(text.size());
        log.append(text.substr(0, cut));
        log.append(text.substr(cut));
        if (random.one_in(20)) log.rename("app.log", "app.log." + std::to_string(line));
    }
    CHECK((log.context.block_on(reading) == all));
}

#endif
