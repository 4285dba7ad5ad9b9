// with_group and task_local.

#include "runtime/virtual_time.hpp"

namespace {

const mr::task_local<std::string> request_id;
const mr::task_local<std::shared_ptr<int>> session;

std::string id_here() { return request_id.get() != nullptr ? *request_id.get() : "none"; }

mr::task<std::string> id_after_a_sleep() {
    co_await mr::sleep_for(100us);
    co_return id_here();
}

mr::task<std::string> ids_everywhere() {
    const auto job = mr::spawn(id_after_a_sleep());
    const auto [left, right] = co_await mr::when_all(id_after_a_sleep(), mr::shield(id_after_a_sleep()));
    const std::string inner = co_await request_id.with("inner", id_after_a_sleep());
    const std::string beside_another = co_await session.with(nullptr, id_after_a_sleep());
    const std::string blocking = co_await mr::run_blocking(&id_here);
    const std::string spawned = co_await job;
    co_return left + right + inner + beside_another + blocking + spawned + id_here();
}

mr::task<void> count_after(std::chrono::seconds pause, int& ended) {
    static_cast<void>(co_await mr::as_result(mr::sleep_for(pause)));
    co_await mr::shield(mr::sleep_for(1s));
    ++ended;
}

} // namespace

TEST_CASE("with_group gives its body's value once every job has ended") {
    int ended = 0;
    const auto body = [&](mr::task_group& group) -> mr::task<int> {
        group.spawn(count_after(1s, ended));
        group.spawn(count_after(5s, ended));
        co_return 7;
    };
    CHECK(test::virtual_executor{}.block_on(mr::with_group(body)) == 7);
    CHECK(ended == 2);
}

TEST_CASE("with_group cancels and awaits its jobs when the body fails, a job fails, or it is cancelled") {
    const std::string ending = GENERATE("body", "job", "the task did not end within its time limit");
    int ended = 0;
    const auto body = [&](mr::task_group& group) -> mr::task<void> {
        group.spawn(count_after(1h, ended));
        co_await mr::sleep_for(1s);
        if (ending == "body") throw std::runtime_error{"body"};
        if (ending == "job") group.spawn(test::failing("job"));
        co_await mr::sleep_for(1h);
    };
    const auto caller = [&]() -> mr::task<void> {
        const auto outcome = co_await mr::as_result(mr::with_timeout(10s, mr::with_group(body)));
        CHECK_THROWS_WITH(outcome.value(), ending);
        CHECK(ended == 1);
        CHECK(test::elapsed() == (ending.size() <= 4 ? 2s : 11s));
    };
    test::virtual_executor{}.block_on(caller());
}

TEST_CASE("a task_local follows its work through joins, jobs, shields and blocking calls, and no further") {
    mr::executor executor{{.threads = GENERATE(std::size_t{3}, mr::caller_driven)}};
    for (int turn = 0; turn != 20; ++turn) {
        const auto [a, b, outside] = executor.block_on(mr::when_all(
            request_id.with("a", ids_everywhere()), request_id.with("b", ids_everywhere()), id_after_a_sleep()));
        CHECK((a == "aainneraaaa" && b == "bbinnerbbbb" && outside == "none"));
    }
    CHECK(id_here() == "none");
}

TEST_CASE("a task_local's value lives as long as a job that inherited it") {
    const auto value = std::make_shared<int>(5);
    const mr::completion<> go;
    const auto read_later = [&]() -> mr::task<int> {
        co_await go;
        co_return **session.get();
    };
    mr::executor driven{{.threads = mr::caller_driven}};
    const mr::job<int> job = driven.block_on(session.with(value, test::call([&] { return mr::spawn(read_later()); })));
    CHECK(value.use_count() == 2);
    go.set();
    CHECK(driven.block_on(job) == 5);
    CHECK(value.use_count() == 1);
}
