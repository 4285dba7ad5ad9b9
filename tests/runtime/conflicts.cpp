// Dependencies and declared accesses.

#include "runtime/waits.hpp"

TEST_CASE("a dependent that fails or is cancelled still ends only after all its dependencies") {
    const mr::completion<> release;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto broken = driven.spawn(test::failing("cause"));
    const auto slow = driven.spawn(release);
    const auto failing = driven.spawn(test::value(1), mr::after(broken, slow));
    const auto stopped = driven.spawn(test::value(1), mr::after(slow));
    stopped.cancel();
    test::settle(driven);
    CHECK_FALSE((failing.done() || stopped.done()));
    release.set();
    CHECK(test::message_of<std::runtime_error>([&] { driven.block_on(failing); }) == "cause");
    CHECK_THROWS_AS(driven.block_on(stopped), mr::cancelled);
}

TEST_CASE("a writer must come after every reader, of however many, and a reader after the last writer") {
    mr::executor driven{{.threads = mr::caller_driven}};
    int shared = 0;
    std::vector<mr::job<int>> readers;
    mr::job<int> last = driven.spawn(test::value(1), mr::writes(shared));
    for (int count = 0; count != 5000; ++count)
        readers.push_back(last = driven.spawn(test::value(1), mr::reads(shared), mr::after(last)));
    const auto beside = driven.spawn(test::value(1), mr::reads(shared), mr::after(readers.front()));
    CHECK_THROWS_AS(driven.spawn(test::value(1), mr::writes(shared), mr::after(readers)), mr::job_conflict);
    const auto writer = driven.spawn(test::value(1), mr::writes(shared), mr::after(last, beside));
    CHECK_THROWS_AS(driven.spawn(test::value(1), mr::reads(shared), mr::after(last, beside)), mr::job_conflict);
    driven.block_on(writer);
    CHECK(driven.safe_to_write(shared));
}

TEST_CASE("with strict_conflicts, a missing after between two short writers is caught every time") {
    mr::executor strict{{.threads = 2, .strict_conflicts = true}};
    int shared = 0;
    int caught = 0;
    for (int turn = 0; turn != 1000; ++turn) {
        const auto first = strict.spawn(test::value(1), mr::writes(shared));
        // Unlike done(), this does not count as seeing that job end.
        if (turn % 50 == 0) REQUIRE(test::eventually([&] { return strict.counters().live_jobs == 0; }));
        caught += test::message_of<mr::job_conflict>([&] { strict.spawn(test::value(1), mr::writes(shared)); }).empty()
                      ? 0
                      : 1;
        strict.block_on(first);
    }
    CHECK(caught == 1000);
}

TEST_CASE("with strict_conflicts, any way of knowing that a job has ended frees what it declared") {
    mr::executor strict{{.threads = mr::caller_driven, .strict_conflicts = true}};
    int shared = 0;
    const auto write = [&](const auto&... options) {
        return strict.spawn(test::value(1), mr::writes(shared), options...);
    };
    mr::task_group group{strict};
    const auto first = group.spawn(test::value(1), mr::writes(shared));
    const auto between = strict.spawn(test::value(1), mr::after(first));
    test::settle(strict);
    REQUIRE(test::mentions(test::message_of<mr::job_conflict>(write), "nobody has seen"));

    SECTION("polling it") { CHECK(first.done()); }
    SECTION("awaiting a job that came after it") { strict.block_on(between); }
    SECTION("a callback") {
        first.on_done([](const mr::result<int>& /*outcome*/) {});
    }
    SECTION("joining its group") { strict.block_on(group.join()); }
    SECTION("asking about the object") { CHECK(strict.safe_to_write(shared)); }
    SECTION("coming after it") { strict.block_on(write(mr::after(between))); }
    SECTION("being spawned by a job that came after it") {
        const auto spawner = strict.spawn(test::call([&] { return write(); }), mr::after(first));
        strict.block_on(strict.block_on(spawner));
    }
    CHECK_NOTHROW(write());
}

TEST_CASE("an unhandled error comes with its job's name and the place where it was spawned") {
    std::vector<mr::job_origin> origins;
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error(
        [&](const std::exception_ptr& /*failure*/, const mr::job_origin& job) { origins.push_back(job); });
    const std::uint32_t line = std::source_location::current().line();
    driven.spawn(test::failing("x"), mr::job_name("physics"), mr::priority::normal);
    driven.spawn(test::failing("x"));
    {
        mr::task_group unjoined{driven};
        unjoined.spawn(test::failing("x"), mr::job_name("audio"));
        test::settle(driven);
    }
    REQUIRE(origins.size() == 3);
    CHECK((origins[0].name == "physics" && origins[1].name.empty() && origins[2].name == "audio"));
    CHECK(origins[0].spawned.line() == line + 1);
    CHECK(origins[1].spawned.line() == line + 2);
    CHECK(origins[2].spawned.line() == line + 5);
    CHECK(test::mentions(origins[1].spawned.file_name(), "conflicts.cpp"));
}
