// A follower that keeps running.

#include "sources/followed.hpp"
#include "support/backends.hpp"

// Windows renames no file over one that is open, and has no event to wait for.
#ifdef __linux__

namespace {

/// It has been started on one log, and has read its first text.
struct running_follower : test::followed_logs {
    explicit running_follower(std::string_view text, const char* name = "app.log", mr::executor& on = test::context())
        : followed_logs{on} {
        append(text, name);
        start(name);
        expect(text.substr(0, text.rfind('\n') + 1));
    }
};

struct followed_table {
    explicit followed_table(std::string_view text, mr::table_options options = {})
        : batches{mr::read_batches(mr::source::follow(folder.write("log.csv", text)), std::move(options))} {}

    void rotate(std::string_view text) {
        std::filesystem::rename(folder.at("log.csv"), folder.at("log.csv." + std::to_string(++rotations)));
        folder.write("log.csv", text);
    }

    test::outcome next() {
        test::outcome seen;
        seen.add(*test::context().block_on(mr::with_timeout(60s, batches.next())));
        return seen;
    }

    test::source_folder folder;
    mr::async_generator<mr::batch> batches;
    int rotations = 0;
};

mr::table_options with_types(const char* types) {
    mr::table_options options;
    options.schema = mr::schema::from_string(types);
    return options;
}

} // namespace

TEST_CASE("a follower gives each line once it has ended, and goes on after a cancel") {
    ON_EACH_BACKEND();
    running_follower log{"one\ntw", "app.log", *context};
    log.expect_nothing();
    const auto waiting = context->spawn(log.more(1));
    log.append("o\r");
    CHECK(context->block_on(waiting) == "two\n");
    log.append("\nthree\n");
    log.expect("three\n");
    CHECK(log.first_line == 3);
    CHECK(test::mentions(test::lines_of(mr::source::follow(log.folder.at("none"))).error, "none: cannot open"));
}

TEST_CASE(
    "a follower starts again after a truncation, even if the file has outgrown its place, and says what is lost") {
    running_follower log{"one\nhalf"};
    log.folder.write("app.log", "a much longer line\n");
    log.expect("a much longer line\n");
    REQUIRE(log.notices.size() == 1);
    CHECK(test::mentions(log.notices[0], "app.log: the file was truncated"));
    CHECK(test::mentions(log.notices[0], "4 bytes are lost"));
    log.folder.write("app.log", std::string(100'000, '\0') + "after a hole\n");
    log.expect("after a hole\n");
    log.append("more\n");
    log.expect("more\n");
}

TEST_CASE("a truncation is noticed although the file starts with the same long banner") {
    const std::string banner = std::string(2000, '#') + '\n';
    running_follower log{banner + "first\n"};
    log.folder.write("app.log", banner + "other\nlines\n");
    log.expect(banner + "other\nlines\n");
}

TEST_CASE("a follower finishes a rotated file, which its writer leaves only later") {
    running_follower log{"1\n2"};
    log.rename("app.log", "old");
    log.append("");
    log.expect_nothing();
    log.append("2\nno end", "old");
    log.append("1\n");
    log.expect("22\nno end\n1\n");
    std::filesystem::remove(log.folder.at("app.log"));
    log.append("4\n");
    log.expect("4\n");
    CHECK(log.notices.empty());
}

TEST_CASE("a follower that is several rotations behind reads every file, whatever its events have told") {
    running_follower log{"0\n"};
    const bool overflows = GENERATE(false, true);
    log.append("", "a");
    std::size_t most_events = 0;
    std::ifstream{"/proc/sys/fs/inotify/max_queued_events"} >> most_events;
    for (std::size_t event = 0; overflows && event <= std::min<std::size_t>(most_events, 20'000); event += 2) {
        log.rename(event % 4 == 0 ? "a" : "b", event % 4 == 0 ? "b" : "a");
    }
    for (int turn = 1; turn <= 4; ++turn) {
        for (int age = turn - 1; age >= 0; --age)
            log.rename(age == 0 ? "app.log" : "app.log." + std::to_string(age), "app.log." + std::to_string(age + 1));
        log.append(turn == 2 ? "" : std::to_string(turn) + '\n');
    }
    log.expect("1\n3\n4\n");
    log.expect_nothing();
}

TEST_CASE("a follower that is behind says so if a whole file has come and gone") {
    running_follower log{"0\n"};
    for (const char* text : {"1\n", "2\n", "3\n"}) {
        log.rename("app.log", "app.log.1");
        log.append(text);
    }
    log.expect("2\n3\n");
    REQUIRE(log.notices.size() == 1);
    CHECK(test::mentions(log.notices[0], "app.log: a file of this name was made and deleted"));
}

TEST_CASE("a copy is no new file, and takes the place of a file that is truncated") {
    running_follower log{"1\n"};
    log.append("2\n");
    std::filesystem::copy_file(log.folder.at("app.log"), log.folder.at("app.log.1"));
    if (GENERATE(false, true)) {
        log.expect("2\n");
        log.expect_nothing();
        log.folder.write("app.log", "3\n");
        log.expect("3\n");
    } else {
        log.folder.write("app.log", "3\n");
        log.expect("2\n3\n");
    }
    log.expect_nothing();
    CHECK(log.notices.empty());
}

TEST_CASE("a copy in a followed folder is still a copy after it has been renamed") {
    test::followed_logs log;
    log.append("1\n");
    log.start(".");
    log.expect("1\n");
    log.append("1\n", "app.log.1");
    log.append("x\n", "other.log");
    log.expect("x\n");
    log.rename("app.log.1", "app.log.2");
    log.folder.write("app.log", "2\n");
    log.expect("2\n");
    CHECK(log.notices.empty());
}

TEST_CASE("a follower repeats nothing when a longer copy replaces the file") {
    running_follower log{"n\n1\n"};
    const std::string large = test::repeat("2\n", 600'000);
    log.context.block_on(test::write_pieces(log.folder.at("app.log"), {.append = true}, {large}));
    CHECK((log.take(large.size()) == large));
    log.context.block_on(test::write_pieces(log.folder.at("app.log"), {}, {"other\n"}));
    log.expect("other\n");
}

TEST_CASE("a follower goes with a link that is pointed at a new file") {
    running_follower log{"1\n"};
    std::filesystem::create_symlink(log.folder.write("days/2.log", "2\n"), log.folder.at("next"));
    log.rename("next", "app.log");
    log.expect("2\n");
    log.rename("days/2.log", "days/2.log.1");
    log.append("3\n", "days/2.log.1");
    log.append("4\n", "days/2.log");
    log.expect("3\n4\n");
}

TEST_CASE("a follower goes on when a folder above its file is swapped, or removed and made anew") {
    running_follower log{"1\n", "app/logs/a"};
    log.folder.write("new/logs/a", "1\n2\n"); // It only starts as the old one did.
    log.expect_nothing();
    log.rename("app", "old");
    log.rename("new", "app");
    log.expect("1\n2\n");
    std::filesystem::remove_all(log.folder.at("app/logs"));
    log.expect_nothing();
    log.folder.write("app/logs/a", "1\n2\n3\n");
    log.expect("1\n2\n3\n");

    log.rename("app", "away");
    log.expect_nothing();
    log.rename("away", "app");
    log.expect_nothing();
    std::filesystem::rename(log.folder.write("copy", "1\n2\n3\n4\n"), log.folder.at("app/logs/a"));
    log.expect("4\n");
}

TEST_CASE("new files join a folder or a pattern, a renamed one is not read again, and a deleted one is let go") {
    test::followed_logs log;
    std::filesystem::create_directory(log.folder.at("logs"));
    log.start(GENERATE("logs", "logs/**/*.log*"));
    log.expect_nothing();
    log.append("same\n", "logs/a.log");
    log.expect("same\n");
    log.append("same\n", "logs/deep/er/b.log");
    log.expect("same\n");
    log.rename("logs/a.log", "logs/a.log.1");
    log.rename("logs/deep/er/b.log", "logs/c.log");
    log.append("new\n", "logs/a.log");
    log.expect("new\n");
    log.append("last words", "logs/c.log");
    std::filesystem::remove(log.folder.at("logs/c.log"));
    log.expect("last words\n");
    log.expect_nothing();
    log.append("end\n", "logs/a.log");
    log.expect("end\n");
    CHECK_FALSE(test::mentions(log.reached.to_string(), "c.log"));
    CHECK(log.notices.empty());
}

TEST_CASE("a followed file in another encoding is decoded, wherever its writer stops") {
    if (!test::has_encoding("UTF-16")) return;
    using namespace std::string_literals;
    test::followed_logs log;
    log.options.encoding = "UTF-16";
    log.append("\xFF\xFE" + test::repeat("a\0\n\0"s, 30'000) + "\xE9"s);
    log.start();
    CHECK((log.take(60'000) == test::repeat("a\n", 30'000)));
    for (int turn = 0; turn < 2; ++turn) {
        log.append("\0\n\0\xE9"s);
        log.expect("é\n");
        CHECK(log.first_line == 30'001U + turn);
    }
}

TEST_CASE("each file of a followed table has its own mark, title and header") {
    followed_table log{"\xEF\xBB\xBFReport of Monday\n\nn,s\n1,a\n2,b\n", with_types("n:int64,s:string")};
    CHECK(log.next().values == test::rows{{"1", "a"}, {"2", "b"}});
    log.rotate("\xEF\xBB\xBFReport of Tuesday\n\nn,s\n3,c\n4,d\n");
    CHECK(log.next().values == test::rows{{"3", "c"}, {"4", "d"}});
}

TEST_CASE("a followed table keeps its columns from file to file, and widens them only if it may") {
    mr::table_options options;
    options.allow_schema_change = GENERATE(false, true);
    followed_table log{"n,s\n1.5,a\n", options};
    CHECK(log.next().types == "n:float64,s:string");
    log.rotate("s,n\nb,2\n");
    CHECK(log.next().types == "n:float64,s:string");
    std::ofstream{log.folder.at("log.csv"), std::ios::app} << "c,many\n";
    if (options.allow_schema_change) {
        CHECK(log.next().values == test::rows{{"many", "c"}});
    } else {
        CHECK(test::fails_with("allow_schema_change", [&] { log.next(); }));
    }
}

TEST_CASE("a followed record may span lines, and one that was cut inside quotes costs only itself") {
    mr::table_options options = with_types("n:int64,s:string");
    options.on_error = mr::on_error::skip;
    followed_table log{"n,s\n1,a\n2,\"b\n", options};
    CHECK(log.next().values == test::rows{{"1", "a"}});
    std::ofstream{log.folder.at("log.csv"), std::ios::app} << "c\"\n3,\"cut\n";
    CHECK(log.next().values == test::rows{{"2", "b\nc"}});
    log.rotate("n,s\n4,d\n");
    CHECK(log.next().rejects == std::vector<std::string>{"5:2:quote:3,\"cut"});
    CHECK(log.next().values == test::rows{{"4", "d"}});
}

TEST_CASE("a follower loses and repeats no line of a writer that rotates at random") {
    const auto seed = GENERATE(range(0U, 4U));
    CAPTURE(seed);
    test::random random{seed};
    running_follower log{"start\n"};
    std::string all;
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
