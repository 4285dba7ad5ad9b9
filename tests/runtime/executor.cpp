#include "runtime/waits.hpp"
#include "scheduler/platform.hpp"

#include <fstream>
#include <locale>
#include <set>

TEST_CASE("idle workers park, wake for work, and count what they do") {
    mr::executor executor{{.threads = 3, .spin = GENERATE(0us, 50us)}};
    CHECK(executor.thread_count() == 3);
    REQUIRE(test::eventually([&] { return executor.block_on(test::value(1)) == 1 && executor.counters().parks > 3; }));
    for (int turn = 0; turn < 3000; ++turn) REQUIRE(executor.block_on(test::value(turn)) == turn);
    CHECK(executor.counters().jobs_run >= 3000);

    std::atomic<int> arrived{0};
    const auto meet = [&] { return ++arrived, test::eventually([&] { return arrived == 3; }); };
    CHECK(executor.block_on(mr::when_all(test::call(meet), test::call(meet), test::call(meet))) ==
          std::tuple{true, true, true});
    CHECK(executor.counters().steals >= 2);
}

TEST_CASE("a normal job waits for at most one background job") {
    mr::executor driven{{.threads = mr::caller_driven}};
    int background_done = 0;
    for (int count = 0; count < 2000; ++count)
        driven.spawn(test::call([&] { ++background_done; }), mr::priority::background);
    while (background_done < 1900) {
        driven.run_for(0ns);
        const int before = background_done;
        REQUIRE(driven.block_on(test::call([&] { return background_done; })) <= before + 1);
    }
}

TEST_CASE("background work is not starved, by yields or by waits that never block") {
    mr::executor one{{.threads = 1}};
    const bool yields = GENERATE(true, false);
    const auto hog = [&]() -> mr::task<bool> {
        const auto starved = mr::spawn(test::value(1), mr::priority::background);
        mr::async_mutex free;
        for (int turn = 0; turn < 100'000 && !starved.done(); ++turn) {
            if (yields) co_await mr::yield();
            const auto held = co_await free.lock();
        }
        co_return starved.done();
    };
    CHECK(one.block_on(hog()));
}

TEST_CASE("a caller-driven executor runs everything on the calling thread") {
    mr::executor driven{{.threads = mr::caller_driven}};
    std::set<std::thread::id> threads;
    const auto note = [&](std::size_t = 0) { threads.insert(std::this_thread::get_id()); };
    driven.block_on(mr::when_all(mr::parallel_for(1000, note), mr::run_blocking(note)));
    CHECK(threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("run_for does a slice of a large loop") {
    mr::executor driven{{.threads = mr::caller_driven}};
    int done = 0;
    const auto job =
        driven.spawn(mr::parallel_for(100, [&](std::size_t) { ++done, std::this_thread::sleep_for(500us); }));
    for (int before = 0; driven.run_for(2ms); before = done) REQUIRE(done - before <= 6);
    CHECK(done == 100);
    CHECK(job.done());
}

TEST_CASE("shutdown cancels every job and waits for it") {
    std::atomic<int> cancels{0};
    std::atomic<int> started{0};
    mr::executor executor{{.threads = 2}};
    const auto wait = [&]() -> mr::task<void> {
        ++started;
        co_await test::forever(cancels);
    };
    const auto job = executor.spawn(mr::when_all(wait(), wait()));
    REQUIRE(test::eventually([&] { return started == 2; }));
    executor.shutdown();
    CHECK(cancels == 2);
    CHECK_THROWS_AS(job.get(), mr::cancelled);
    CHECK_THROWS_AS(executor.spawn(test::value(1)), mr::usage_error);
    CHECK_THROWS_AS(executor.block_on(test::value(1)), mr::usage_error);
}

TEST_CASE("a task that starts a job while its executor shuts down is cancelled") {
    mr::executor executor{{.threads = 1}};
    std::atomic<bool> started{false};
    const bool in_group = GENERATE(false, true);
    const auto late = [&]() -> mr::task<void> {
        const std::stop_token token = co_await mr::get_stop_token();
        started = true;
        test::eventually([&] { return token.stop_requested(); });
        mr::task_group group;
        in_group ? group.spawn(test::value(1)) : mr::spawn(test::value(1));
    };
    const auto job = executor.spawn(late());
    REQUIRE(test::eventually([&] { return started.load(); }));
    executor.shutdown();
    CHECK_THROWS_AS(job.get(), mr::cancelled);
}

TEST_CASE("misuse is an error, never a hang") {
    mr::executor executor{{.threads = GENERATE(std::size_t{1}, mr::caller_driven)}};
    CHECK_THROWS_AS(executor.block_on(test::call([&] { executor.block_on(test::value(1)); })), mr::usage_error);
    CHECK_THROWS_AS(executor.block_on(test::call([&] { executor.run_for(1ms); })), mr::usage_error);
    CHECK_THROWS_AS(executor.block_on(test::call([&] { executor.shutdown(); })), mr::usage_error);
    CHECK_THROWS_AS(executor.block_on(mr::task<int>{}), mr::usage_error);
    mr::executor ended{{.threads = mr::caller_driven}};
    ended.shutdown();
    CHECK_THROWS_AS(ended.block_on(test::value(1)), mr::usage_error);
    CHECK_THROWS_AS(mr::spawn(test::value(1)), mr::usage_error);
    CHECK_THROWS_AS(executor.block_on(mr::read_file("anything")), mr::usage_error);
}

TEST_CASE("the tightest cgroup quota wins, rounded up") {
    const test::temporary_file membership{
        GENERATE("0::/pod/box\n", "5:cpuset:/other\n4:cpu,cpuacct:/pod/box\n3:memory:/pod\n")};
    const std::filesystem::path mount = membership.path.string() + ".d";
    const auto write = [&](const char* name, const char* content) {
        create_directories((mount / name).parent_path());
        std::ofstream{mount / name} << content;
    };
    write("pod/box/cpu.max", "max 100000");
    write("cpu,cpuacct/pod/box/cpu.cfs_quota_us", "-1");
    CHECK_FALSE(mr::detail::cgroup_cpu_limit(membership.path, mount).has_value());
    write("pod/cpu.max", "250000 100000");
    write("cpu.max", "800000 100000");
    write("cpu,cpuacct/pod/cpu.cfs_quota_us", "250000");
    write("cpu,cpuacct/pod/cpu.cfs_period_us", "100000");
    CHECK(mr::detail::cgroup_cpu_limit(membership.path, mount) == 3U);

    write("pod/box/memory.max", "max");
    CHECK_FALSE(mr::detail::cgroup_memory_limit(membership.path, mount).has_value());
    write("pod/memory.max", "268435456");
    write("memory/pod/memory.limit_in_bytes", "268435456");
    CHECK(mr::detail::cgroup_memory_limit(membership.path, mount) == 268'435'456U);
    remove_all(mount);
}

TEST_CASE("the cgroup quota is read whatever the global locale") {
    struct spaces_group_digits : std::numpunct<char> {
        [[nodiscard]] char do_thousands_sep() const override { return ' '; }
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    const test::temporary_file membership{"0::/\n"};
    const std::filesystem::path mount = membership.path.string() + ".d";
    create_directories(mount);
    std::ofstream{mount / "cpu.max"} << "200000 100000";
    const std::locale before = std::locale::global({std::locale::classic(), new spaces_group_digits});
    const auto limit = mr::detail::cgroup_cpu_limit(membership.path, mount);
    std::locale::global(before);
    CHECK(limit == 2U);
    remove_all(mount);
}

TEST_CASE("among many workers, one with background work of its own does not poll for all the others") {
    struct counting_driver final : mr::detail::driver {
        explicit counting_driver(std::atomic<int>& count) : full_polls{count} {}
        void poll(std::size_t /*worker*/, urgency level) noexcept override {
            full_polls += level == urgency::idle ? 1 : 0;
        }
        void park() noexcept override { std::this_thread::sleep_for(1ms); }
        void wake() noexcept override {}
        void set_alarm(mr::detail::instant /*deadline*/) noexcept override {}
        std::atomic<int>& full_polls;
    };
    struct counted_executor : mr::executor {
        explicit counted_executor(std::atomic<int>& count)
            : executor{{.threads = 8}, [&](std::size_t) { return std::make_unique<counting_driver>(count); }} {}
    };
    std::atomic<int> full_polls{0};
    std::atomic<int> held{0};
    std::atomic<bool> finished{false};
    counted_executor pool{full_polls};
    for (int count = 0; count != 7; ++count)
        pool.spawn(test::call([&] { return ++held, test::eventually([&] { return finished.load(); }); }));
    REQUIRE(test::eventually([&] { return held == 7; }));
    const auto chunks = [&]() -> mr::task<int> {
        const int before = full_polls;
        for (int count = 0; count != 100; ++count) co_await mr::yield();
        co_return full_polls - before;
    };
    const auto job = pool.spawn(chunks(), mr::priority::background);
    CHECK(pool.block_on(job) == 0);
    finished = true;
}

#ifdef __linux__
TEST_CASE("the default count follows affinity, and workers have names") {
    std::size_t count = 0;
    std::string name(16, '\0');
    std::thread{[&] {
        cpu_set_t one{};
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        mr::executor executor;
        count = executor.thread_count();
        executor.block_on(test::call([&] { pthread_getname_np(pthread_self(), name.data(), name.size()); }));
    }}.join();
    CHECK(count == 1);
    CHECK(name.starts_with("millrace-0"));
}
#endif
