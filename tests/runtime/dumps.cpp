#include "runtime/waits.hpp"

namespace {

mr::task<void> lock_both(mr::async_mutex& first, mr::async_mutex& second) {
    const auto held = co_await first.lock();
    co_await mr::yield(); // Twice, since a job from outside joins the line behind the first.
    co_await mr::yield();
    const auto both = co_await second.lock();
}

mr::async_generator<int> relay_values(mr::channel<int>& from, std::uint32_t& line) {
    line = std::source_location::current().line() + 1;
    const std::optional<int> value = co_await from.receive();
    co_yield value.value_or(0);
}

mr::task<void> wait_in_many_ways(mr::channel<int>& silent, mr::job<> other, std::uint32_t& line) {
    mr::task_group group;
    group.spawn(other, mr::job_name("member"));
    auto values = relay_values(silent, line);
    co_await mr::when_all(test::value(1), mr::with_timeout(1h, values.next()), group.join());
}

const mr::await_report* frame_with(const mr::task_report& job, std::string_view text) {
    const auto found = std::ranges::find_if(job.awaits, [&](const mr::await_report& each) {
        return test::mentions(each.function, text) || test::mentions(each.waits_for, text);
    });
    return found != job.awaits.end() ? &*found : nullptr;
}

} // namespace

TEST_CASE("a dump points out a cycle of locks, and not the job that only waits behind it") {
    mr::async_mutex left;
    mr::async_mutex right;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto first = driven.spawn(lock_both(left, right), mr::job_name("first"));
    driven.spawn(lock_both(right, left), mr::job_name("sec\x1Bond"));
    driven.spawn(test::value(1), mr::after(first), mr::job_name("bystander"));
    test::settle(driven);

    const std::vector<mr::task_report> jobs = driven.dump();
    REQUIRE(jobs.size() == 3);
    CHECK((jobs[0].next_in_cycle == jobs[1].id && jobs[1].next_in_cycle == jobs[0].id && jobs[2].next_in_cycle == 0));
    CHECK(jobs[1].awaits.back().waits_for == "a lock held by job " + std::to_string(jobs[0].id) + " \"first\"");
    CHECK(jobs[2].awaits.back().waits_for_jobs == std::vector{jobs[0].id});
    const std::string text = to_string(jobs);
    CHECK((test::mentions(text, "cycle: ") && test::mentions(text, "bystander") && !test::mentions(text, "\x1B")));
}

TEST_CASE("a job that waits for itself is a cycle, unless another of its branches can let go") {
    mr::async_mutex lock;
    const mr::completion<> never;
    const bool has_other_branch = GENERATE(false, true);
    const auto hold = [&]() -> mr::task<void> {
        const auto held = co_await lock.lock();
        co_await never;
    };
    const auto wait = [&]() -> mr::task<void> {
        if (has_other_branch) co_await mr::when_all(hold(), hold());
        co_await lock_both(lock, lock);
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.spawn(wait());
    test::settle(driven);
    CHECK((driven.dump().at(0).next_in_cycle == 0) == has_other_branch);
}

TEST_CASE("a dump follows joins, timeouts, generators and groups down to what each leaf waits for") {
    mr::channel<int> silent{1};
    std::uint32_t line = 0;
    mr::context driven{{.threads = mr::caller_driven}};
    const auto other = driven.spawn(mr::completion<>{}, mr::job_name("other"));
    driven.spawn(wait_in_many_ways(silent, other, line), mr::priority::background);
    CHECK(driven.dump().at(1).state == mr::task_state::ready);
    test::settle(driven);

    const std::vector<mr::task_report> jobs = driven.dump();
    INFO(to_string(jobs));
    REQUIRE(jobs.size() == 3);
    const mr::task_report& job = jobs[1];
    CHECK((job.state == mr::task_state::waiting && job.level == mr::priority::background));
    const mr::await_report* const generator = frame_with(job, "relay_values");
    REQUIRE(generator != nullptr);
    CHECK((generator->line == line && generator->depth == 2 && test::mentions(generator->file, "dumps.cpp")));
    CHECK(generator->waits_for == "a value from a channel");
    CHECK(frame_with(job, "test::value") == nullptr); // It has ended.
    CHECK(frame_with(job, "\"member\"") != nullptr);
    CHECK(frame_with(jobs[2], "\"other\"") != nullptr);
    CHECK(frame_with(jobs[0], "a completion") != nullptr);
    CHECK(frame_with(jobs[0], "declval") == nullptr);
    CHECK(std::ranges::count_if(job.awaits, [](const auto& each) { return !each.waits_for.empty(); }) == 2);
}

TEST_CASE("identical stacks are printed once, with a count") {
    std::atomic<int> cancels{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    for (int count = 0; count != 500; ++count)
        driven.spawn(mr::when_all(test::forever(cancels), test::forever(cancels)));
    test::settle(driven);
    const std::string text = to_string(driven.dump());
    INFO(text);
    CHECK((test::mentions(text, "500 jobs") && test::mentions(text, "2 times: ")));
    CHECK(text.find("semaphore") == text.rfind("semaphore"));
}

TEST_CASE("a task that is stuck in user code is listed as running, and on_stall reports it once") {
    std::atomic<int> stalls{0};
    mr::task_report stalled;
    mr::executor executor{{.threads = 2}};
    const auto hold_worker = [&] {
        executor.on_stall(5ms, [&](const mr::task_report& report) {
            if (report.name != "stuck") return;
            stalled = report;
            ++stalls;
        });
        test::eventually([&] { return stalls != 0; });
        return executor.dump();
    };
    const auto job = executor.spawn(mr::when_all(test::call(hold_worker)), mr::job_name("stuck"));
    const std::vector<mr::task_report> seen_from_inside = std::get<0>(executor.block_on(job));
    CHECK(seen_from_inside.at(0).state == mr::task_state::running);
    CHECK(stalls == 1);
    CHECK(stalled.state == mr::task_state::running);
    CHECK(test::mentions(stalled.awaits.back().function, "call"));
    CHECK_THROWS_AS(executor.on_stall(0s, [](const mr::task_report&) {}), mr::usage_error);
}

TEST_CASE("ending a stall watch waits for its handler") {
    std::atomic<bool> is_running{false};
    std::atomic<bool> is_being_ended{false};
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_stall(1ms, [&](const mr::task_report& /*report*/) {
        is_running = true;
        test::eventually([&] { return is_being_ended.load(); });
        std::this_thread::sleep_for(20ms); // A call that did not wait would return meanwhile.
        is_running = false;
    });
    driven.block_on(test::call([&] { return test::eventually([&] { return is_running.load(); }); }));
    is_being_ended = true;
    driven.on_stall(1ms, nullptr);
    CHECK_FALSE(is_running);
}

TEST_CASE("a handler of errors may end a stall watch whose own handler throws") {
    std::atomic<bool> is_running{false};
    std::atomic<int> errors{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr& /*failure*/) {
        ++errors;
        driven.on_stall(1ms, nullptr);
    });
    mr::job<void> unseen = driven.spawn(test::call([] { throw std::runtime_error{"of the job"}; }));
    while (!unseen.done()) driven.block_on(mr::yield());
    driven.on_stall(1ms, [&](const mr::task_report& /*report*/) {
        is_running = true;
        test::eventually([&] { return errors != 0; });
        throw std::runtime_error{"of the handler"};
    });
    driven.block_on(test::call([&] { return test::eventually([&] { return is_running.load(); }); }));
    unseen = {};
    CHECK(test::eventually([&] { return errors == 2; }));
}

TEST_CASE("a null handler ends a stall watch, and needs no limit") {
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_stall(1ms, [](const mr::task_report& /*report*/) {});
    CHECK_NOTHROW(driven.on_stall(0s, nullptr));
}

TEST_CASE("a stall watch takes up a short limit at once, whatever limits came before it") {
    std::atomic<int> stalls{0};
    const auto count = [&](const mr::task_report& /*report*/) { ++stalls; };
    mr::executor driven{{.threads = mr::caller_driven}};
    for (int turn = 0; turn != 20; ++turn) {
        driven.on_stall(24h, count);
        driven.block_on(mr::yield());
        driven.on_stall(24h, nullptr);
        driven.on_stall(1ms, count);
        const int before = stalls;
        REQUIRE(driven.block_on(test::call([&] { return test::eventually([&] { return stalls != before; }); })));
    }
}

TEST_CASE("the counters say what is live, what is queued and how long the workers were busy") {
    const mr::completion<> release;
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.spawn(release);
    driven.spawn(test::call([] { std::this_thread::sleep_for(2ms); }));
    driven.spawn(test::value(1), mr::priority::background);
    const mr::executor_counters before = driven.counters();
    CHECK((before.live_jobs == 3 && before.queued_normal == 2 && before.queued_background == 1));
    CHECK(before.busy_time == 0ns);
    test::settle(driven);
    const mr::executor_counters after = driven.counters();
    CHECK((after.live_jobs == 1 && after.queued_normal + after.queued_background == 0));
    CHECK(after.busy_time >= 2ms);
    CHECK(driven.counters().busy_time == after.busy_time);

    driven.block_on(test::call([] {
        mr::scratch_arena scratch;
        scratch.deallocate(scratch.allocate(10), 10);
    }));
    CHECK(driven.counters().pooled_bytes > after.pooled_bytes);
}
