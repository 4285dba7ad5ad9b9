#include "runtime/waits.hpp"

#include <numeric>

TEST_CASE("a job starts after its dependencies, and its handles can be shared and combined") {
    mr::executor executor{{.threads = 4}};
    std::array<int, 2> inputs{};
    const auto first = executor.spawn(test::call([&] { return inputs[0] = 2; }));
    const auto second = executor.spawn(test::call([&] { return inputs[1] = 3; }));
    const auto product = executor.spawn(test::call([&] { return mr::spawn(test::value(inputs[0] * inputs[1])); }),
                                        mr::after(first, second, mr::job<>{}));
    CHECK(executor.block_on(executor.block_on(product)) == 6);
    CHECK(executor.block_on(mr::when_all(first, first, second)) == std::tuple{2, 2, 3});
}

TEST_CASE("a long chain of dependencies runs in order") {
    std::vector<int> order;
    mr::job<> last;
    for (int step = 0; step < 20'000; ++step)
        last = test::context().spawn(test::call([&order, step] { order.push_back(step); }), mr::after(last),
                                     mr::writes(order));
    test::context().block_on(last);
    CHECK((order.size() == 20'000 && std::ranges::is_sorted(order)));
}

TEST_CASE("a failed or cancelled dependency fails its dependents, which never run") {
    mr::executor driven{{.threads = mr::caller_driven}};
    bool ran = false;
    const auto run = [&] { ran = true; };
    const auto broken = driven.spawn(test::call(run), mr::after(driven.spawn(test::failing("cause"))));
    const auto stopped = driven.spawn(test::call(run));
    const auto dependent = driven.spawn(test::call(run), mr::after(stopped));
    stopped.cancel();
    CHECK_THROWS_AS(stopped.get(), mr::usage_error);
    CHECK(test::message_of<std::runtime_error>([&] { driven.block_on(broken); }) == "cause");
    CHECK_THROWS_AS(driven.block_on(dependent), mr::cancelled);
    CHECK_FALSE(ran);
}

TEST_CASE("cancelling a wait for a job leaves the job running") {
    std::atomic<int> cancels{0};
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto job = driven.spawn(test::forever(cancels));
    CHECK(driven.block_on(mr::when_any(job, test::value(1))).index() == 1);
    CHECK_FALSE(job.done());
}

TEST_CASE("only an exception that nobody saw goes to the handler") {
    std::vector<std::string> unseen;
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr& failure) {
        unseen.push_back(test::message_of<std::exception>([&] { std::rethrow_exception(failure); }));
    });
    driven.spawn(test::failing("dropped"));
    driven.spawn(test::value(1)).cancel();
    CHECK_THROWS(driven.block_on(driven.spawn(test::failing("seen"))));
    test::settle(driven);
    CHECK(unseen == std::vector<std::string>{"dropped"});
}

TEST_CASE("declared accesses conflict unless they are reads or are ordered") {
    mr::executor driven{{.threads = mr::caller_driven}};
    int shared = 0;
    const auto writer = driven.spawn(test::value(1), mr::writes(shared), mr::job_name("physics"));
    CHECK_FALSE(driven.safe_to_read(shared));
    const auto message = test::message_of<mr::job_conflict>(
        [&] { driven.spawn(test::value(1), mr::reads(shared), mr::job_name("render")); });
    CHECK((test::mentions(message, "\"physics\"") && test::mentions(message, "\"render\"") &&
           test::mentions(message, "jobs.cpp")));

    const auto between = driven.spawn(test::value(1), mr::after(writer));
    const auto one = driven.spawn(test::value(1), mr::reads(shared), mr::after(between));
    const auto two = driven.spawn(test::value(1), mr::reads(shared), mr::after(writer));
    CHECK_THROWS_AS(driven.spawn(test::value(1), mr::writes(shared), mr::after(one)), mr::job_conflict);
    driven.block_on(driven.spawn(test::value(1), mr::writes(shared), mr::after(one, two)));
    CHECK(driven.safe_to_write(shared));

    driven.spawn(test::value(1), mr::reads(shared));
    CHECK(driven.safe_to_read(shared));
    CHECK_FALSE(driven.safe_to_write(shared));
}

TEST_CASE("a group's clean-up runs once, after its last job, however the group ends") {
    std::atomic<int> cancels{0};
    std::vector<int> cancels_at_clean_up;
    mr::executor driven{{.threads = mr::caller_driven}};
    std::optional<mr::task_group> group{std::in_place, driven};
    group->on_finish([&] { cancels_at_clean_up.push_back(cancels); });
    group->spawn(test::call([&] { group->spawn(test::forever(cancels)); }));
    test::settle(driven);

    SECTION("a job fails") {
        group->spawn(test::failing("first"));
        CHECK(test::message_of<std::runtime_error>([&] { driven.block_on(group->join()); }) == "first");
    }
    SECTION("it is cancelled") {
        group->cancel();
        driven.block_on(group->join());
        CHECK_THROWS_AS(group->spawn(test::value(1)), mr::usage_error);
    }
    SECTION("its awaiter is cancelled") {
        CHECK(driven.block_on(mr::when_any(group->join(), test::value(1))).index() == 1);
    }
    SECTION("it is dropped") {}
    group.reset();
    test::settle(driven);
    CHECK(cancels_at_clean_up == std::vector{1});
}

TEST_CASE("a job's value that no handle wants is gone before its group finishes") {
    const auto shared = std::make_shared<int>(1);
    const mr::completion<> release;
    const auto share = [&]() -> mr::task<std::shared_ptr<int>> {
        co_await release;
        co_return shared;
    };
    long owners_at_clean_up = 0;
    mr::executor driven{{.threads = mr::caller_driven}};
    mr::task_group group{driven};
    group.on_finish([&] { owners_at_clean_up = shared.use_count(); });
    group.spawn(share());
    const auto joined = driven.spawn(group.join());
    test::settle(driven);
    release.set();
    driven.block_on(joined);
    CHECK(owners_at_clean_up == 1);
}

TEST_CASE("arenas give aligned memory that lasts across suspensions and is shared by a group") {
    const auto fill = [](std::pmr::memory_resource& shared, int value) -> mr::task<long> {
        mr::scratch_arena scratch;
        std::pmr::vector<int> own{&scratch};
        std::pmr::vector<int> common{&shared};
        for (int count = 0; count < 30'000; ++count) {
            own.push_back(value);
            common.push_back(value);
            if (count % 1000 == 0) co_await mr::yield();
        }
        void* page = scratch.allocate(10, 4096);
        scratch.deallocate(page, 10, 4096);
        co_return own == common ? std::accumulate(own.begin(), own.end(), 0L) +
                                      static_cast<long>(reinterpret_cast<std::uintptr_t>(page) % 4096)
                                : -1;
    };
    mr::task_group group{test::context()};
    const std::array jobs{group.spawn(fill(group.arena(), 1)), group.spawn(fill(group.arena(), 2))};
    test::context().block_on(group.join());
    CHECK(jobs[0].get() == 30'000);
    CHECK(jobs[1].get() == 60'000);
}

TEST_CASE("a debug build reports what outlives an arena") {
    std::vector<std::string> reports;
    mr::executor driven{{.threads = mr::caller_driven}};
    driven.on_unhandled_error([&](const std::exception_ptr& failure) {
        reports.push_back(test::message_of<mr::error>([&] { std::rethrow_exception(failure); }));
    });
    CHECK(driven.block_on(test::call([] {
        mr::scratch_arena scratch;
        mr::task_group group;
        return scratch.allocate(24) != group.arena().allocate(8);
    })));
    REQUIRE(reports.size() == 2);
    CHECK(test::mentions(reports[0] + reports[1], "24 bytes"));
}

TEST_CASE("a job's handle can be held and copied where its value's type is only declared") {
    struct only_declared;
    const mr::job<only_declared> none;
    const std::vector<mr::job<only_declared>> copies(2, none);
    CHECK(copies.size() == 2);
}
