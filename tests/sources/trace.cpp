#include "runtime/waits.hpp"
#include "sources/folder.hpp"

#include <millrace/io/trace.hpp>

namespace {

mr::task<void> yield_often(int times) {
    for (int turn = 0; turn < times; ++turn) co_await mr::yield();
}

} // namespace

TEST_CASE("a trace has the jobs of its own time, by their names or their functions") {
    const test::source_folder folder;
    mr::context context{{.threads = 1}};
    context.block_on(context.spawn(test::value(1), mr::job_name("before")));
    mr::trace recording{context, folder.at("trace.json")};
    CHECK_THROWS_AS((mr::trace{context, folder.at("second.json")}), mr::usage_error);
    context.block_on(context.spawn(test::value(1), mr::job_name("a \"b\"\n\xFF")));
    context.block_on(yield_often(2));
    // A worker counts a sleep when it wakes, so the first may have begun before the trace.
    const auto parks = context.counters().parks;
    REQUIRE(test::eventually([&] {
        context.block_on(mr::sleep_for(2ms));
        return context.counters().parks >= parks + 2;
    }));
    recording.close();
    context.block_on(context.spawn(test::value(1), mr::job_name("after")));

    const std::string json = folder.read("trace.json");
    for (const char* part :
         {R"("name":"a \"b\"\u000a\ufffd")", R"("name":"yield_often")", R"("name":"sleep")", "trace.cpp:"}) {
        CAPTURE(part);
        CHECK(test::mentions(json, part));
    }
    CHECK_FALSE(
        (test::mentions(json, "\"before\"") || test::mentions(json, "\"after\"") || test::mentions(json, "dropped")));
    CHECK(folder.entry_count() == 1);
}

TEST_CASE("a full trace keeps its newest events, and may outlive its executor") {
    const test::source_folder folder;
    {
        std::optional<mr::executor> executor{std::in_place, mr::executor_options{.threads = 1}};
        const mr::trace recording{*executor, folder.at("trace.json"), 64 << 10};
        executor->block_on(executor->spawn(test::value(1), mr::job_name("oldest")));
        executor->block_on(yield_often(10'000));
        executor->block_on(executor->spawn(test::value(1), mr::job_name("newest")));
        executor.reset();
    }
    const std::string json = folder.read("trace.json");
    CHECK((test::mentions(json, "newest") && test::mentions(json, "dropped") && !test::mentions(json, "oldest")));
    CHECK(json.size() < 400'000);
}

TEST_CASE("traces start and end while the workers are busy") {
    const test::source_folder folder;
    mr::executor executor{{.threads = 3}};
    for (int job = 0; job < 6; ++job) executor.spawn(yield_often(1'000'000'000));
    const auto has_seen_a_job = [&] {
        for (int turn = 0; turn < 5; ++turn) mr::trace{executor, folder.at("trace.json"), 0}.close();
        mr::trace last{executor, folder.at("trace.json"), 0};
        std::this_thread::sleep_for(1ms); // On a busy machine no worker would run before the close.
        last.close();
        return test::mentions(folder.read("trace.json"), "yield_often");
    };
    CHECK(test::eventually(has_seen_a_job));
}
