// A follower that starts where an earlier one stood.

#include "sources/followed.hpp"

TEST_CASE("a follower resumes after a line that was half written") {
    test::followed_logs log;
    log.append("one\ntw");
    CHECK(log.catch_up() == "one\n");
    CHECK(log.catch_up().empty());
    log.append("o\n");
    CHECK(log.catch_up() == "two\n");
    CHECK(log.first_line == 2);
}

TEST_CASE("a follower finds the rotations that happened while it was down, and leaves older ones alone") {
    const auto [target, reads_old] =
        GENERATE(std::pair{"app.log", false}, std::pair{"*.log", false}, std::pair{"*", true});
    const bool is_dated = GENERATE(false, true) && !reads_old;
    test::followed_logs log;
    int rotations = 0;
    const auto rotate = [&] {
        for (int age = rotations++; age > 0 && !is_dated; --age)
            log.rename("app.log." + std::to_string(age), "app.log." + std::to_string(age + 1));
        log.rename("app.log", is_dated ? "app-2024-03-0" + std::to_string(rotations) + ".log.gz" : "app.log.1");
    };
    log.append("old\n");
    rotate();
    log.append("1\n");
    CHECK(log.catch_up(target) == (reads_old ? "old\n1\n" : "1\n"));
    for (const char* text : {"2\n", "3\n", "4"}) {
        log.append(text);
        rotate();
    }
    log.append("5\n");
    CHECK(log.catch_up(target) == "2\n3\n4\n5\n");
    rotate();
    log.append("6\n");
    CHECK(log.catch_up(target) == "6\n");
    CHECK(log.notices.empty());
}

TEST_CASE("a start that has found no file still counts as the first start") {
    const test::source_folder folder;
    mr::follow_options how;
    how.once = how.reports_idle = true;
    const mr::source logs = mr::source::follow(folder.at("*.csv"), how);
    auto batches = mr::read_batches(logs);
    const std::optional<mr::batch> idle = test::context().block_on(batches.next());
    REQUIRE(idle);
    folder.write("app.csv.1", "n\n1\n");
    folder.write("app.csv", "n\n2\n");
    mr::table_options options;
    options.resume = mr::position::from_string(idle->position().to_string());
    CHECK(test::batches_of(logs, options).values == test::rows{{"1"}, {"2"}});
}

#ifdef MILLRACE_HAS_GZIP
TEST_CASE("a follower knows a rotated file again after it has been compressed") {
    const char* const target = GENERATE("app.log", "app.log*");
    const std::string banner = std::string(2000, '#') + '\n';
    test::followed_logs log;
    log.append(banner + "1\n");
    CHECK(log.catch_up(target) == banner + "1\n");

    log.folder.write("app.log.2.gz", test::packed(mr::compression::gzip, banner + "1\n2\n"));
    log.folder.write("app.log.1.gz", test::packed(mr::compression::gzip, banner + "3\n"));
    log.folder.write("app.log", banner + "4\n"); // As if it had reused the inode.
    CHECK(log.catch_up(target) == "2\n" + banner + "3\n" + banner + "4\n");

    log.rename("app.log", "app.log.0");
    log.folder.write("app.log.0.gz", test::packed(mr::compression::gzip, banner + "4\n").substr(0, 30));
    log.append("5\n");
    CHECK(log.catch_up(target) == "5\n");
    CHECK(log.notices.empty());
}

TEST_CASE("a follower reads what is added to a compressed file") {
    test::followed_logs log;
    for (const char* line : {"1\n", "2\n"}) {
        log.append(test::packed(mr::compression::gzip, line), "app.gz");
        CHECK(log.catch_up("app.gz") == line);
    }
}
#endif

TEST_CASE("what a late writer adds to a rotated file is read, whichever position was stored meanwhile") {
    test::followed_logs log;
    log.append("1\n", "b.log");
    CHECK(log.catch_up("*.log") == "1\n");
    log.rename("b.log", "b.log.1");
    log.append("2\n", "b.log");
    CHECK(log.catch_up("*.log") == "2\n");
    log.append("late\n", "b.log.1");
    log.append("3\n", "a.log");
    log.start("*.log");
    log.expect("3\n");
    CHECK(log.catch_up("*.log") == "late\n");
}

TEST_CASE("a rotated copy is not read again under any name that is followed too") {
    const char* const copy = GENERATE("app.1.log", "app-2024-03-01.log", "old/app.log.1");
    test::followed_logs log;
    log.append("1\n");
    CHECK(log.catch_up(".") == "1\n");
    log.append("1\n", copy);
    if (GENERATE(false, true)) CHECK(log.catch_up(".").empty());
    log.append("2\n", copy);
    log.folder.write("app.log", "3\n");
    CHECK(log.catch_up(".") == "2\n3\n");
    CHECK(log.catch_up(".").empty());
    CHECK(log.notices.empty());
}

TEST_CASE("a new log and its copy that are found at one time are read once") {
    test::followed_logs log;
    log.append("1\n");
    CHECK(log.catch_up(".") == "1\n");
    log.append("1\n", "app.2.log");
    log.folder.write("app.log", "2\n");
    log.append("2\n", "app.1.log");
    CHECK(log.catch_up(".") == "2\n");
    log.folder.write("app.log", "3\n");
    CHECK(log.catch_up(".") == "3\n");
}

TEST_CASE("a log whose name only looks rotated is followed as any other") {
    test::followed_logs log;
    log.append("1\n");
    CHECK(log.catch_up(".") == "1\n");
    log.append("", "app.1.log");
    CHECK(log.catch_up(".").empty());
    log.append("a\nha", "app.1.log");
    CHECK(log.catch_up(".") == "a\n");
    log.append("lf\n", "app.1.log");
    CHECK(log.catch_up(".") == "half\n");
}

TEST_CASE("a follower says which file is gone, and how much of it was not read") {
    test::followed_logs log;
    log.append("a\n", "a.log");
    log.append("b\nhalf", "b.log");
    CHECK(log.catch_up("*.log") == "a\nb\n");
    log.folder.write("a.log", "x\n");
    std::filesystem::remove(log.folder.at("b.log"));
    CHECK(log.catch_up("*.log") == "x\n");
    REQUIRE(log.notices.size() == 2);
    CHECK(test::mentions(log.notices[0], "a.log: the file was truncated or replaced after 1 of its lines"));
    CHECK(test::mentions(log.notices[1], "b.log: the file was deleted"));
    CHECK(test::mentions(log.notices[1], "at least 4 bytes are lost"));
}

TEST_CASE("a follower's position fits a folder that was moved, and no other source") {
    test::followed_logs log;
    log.append("1\n", "first/app.log");
    log.append("x\n", "other/app.log");
    CHECK(log.catch_up("first") == "1\n");
    CHECK(test::fails_with("fits none", [&] { log.catch_up("other"); }));
    log.stop();
    log.rename("first", "moved");
    log.append("2\n", "moved/app.log");
    CHECK(log.catch_up("moved") == "2\n");
}

TEST_CASE("every reader takes a followed source") {
    const test::source_folder folder;
    mr::follow_options how;
    how.once = true;
    const mr::source log = mr::source::follow(folder.write("app.csv", "n,s\n1,a\n2,b\n3,"), how);
    const test::rows expected{{"1", "a"}, {"2", "b"}};
    CHECK(test::table_of(log).values == expected);
    CHECK(test::batches_of(log).values == expected);
    CHECK(test::records_of(log).values.size() == 3);
    const auto count = [](std::size_t& rows, const mr::batch& block) { rows += block.row_count(); };
    const auto add = [](std::size_t& rows, std::size_t more) { rows += more; };
    CHECK(test::context().block_on(mr::fold<mr::batch>(log, std::size_t{0}, count, add)) == 2);
    mr::table_options limited;
    limited.max_rows = 1;
    CHECK(test::batches_of(mr::source::follow(folder.at("app.csv")), limited).values == test::rows{{"1", "a"}});
}
