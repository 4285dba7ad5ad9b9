#include "runtime/waits.hpp"

#include <millrace/io/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

namespace asio = boost::asio;

TEST_CASE("Asio awaits a task with any token, and completes on the handler's executor") {
    asio::io_context loop;
    const auto outer = [&]() -> asio::awaitable<int> {
        const int value = co_await mr::async_spawn(test::context(), test::value(6), asio::use_awaitable);
        co_await mr::async_spawn(test::context(), mr::sleep_for(1ms), asio::use_awaitable);
        co_return loop.get_executor().running_in_this_thread() ? value : -1;
    };
    auto answer = asio::co_spawn(loop, outer(), asio::use_future);
    loop.run();
    CHECK(answer.get() == 6);
    // Shared, so that the state is released after the message is read: an order that ThreadSanitizer can see.
    const auto failed = mr::async_spawn(test::context(), test::failing("own"), asio::use_future).share();
    CHECK_THROWS_WITH(failed.get(), "own");
}

TEST_CASE("Asio's cancellation reaches a task, started or not, and shutdown completes the handler too") {
    mr::executor driven{{.threads = mr::caller_driven}};
    asio::io_context loop;
    asio::cancellation_signal signal;
    std::atomic<int> cancels{0};
    std::exception_ptr failure;
    const auto keep = [&](std::exception_ptr thrown, int /*value*/) { failure = std::move(thrown); };
    mr::async_spawn(driven, test::forever(cancels),
                    asio::bind_executor(loop, asio::bind_cancellation_slot(signal.slot(), keep)));
    const bool started = GENERATE(true, false);
    if (started) test::settle(driven);
    if (GENERATE(true, false)) {
        signal.emit(asio::cancellation_type::terminal);
        test::settle(driven);
    } else {
        driven.shutdown();
    }
    CHECK(failure == nullptr);
    loop.run();
    REQUIRE(failure != nullptr);
    CHECK_THROWS_AS(std::rethrow_exception(failure), mr::cancelled);
    CHECK(cancels == (started ? 1 : 0));
}

TEST_CASE("a task awaits an Asio operation, which starts and is cancelled on its own executor") {
    mr::executor driven{{.threads = mr::caller_driven}};
    auto loop = std::make_unique<asio::io_context>();
    auto timer = std::make_unique<asio::steady_timer>(*loop, 1h);
    const auto waiting = driven.spawn(timer->async_wait(mr::use_task{*timer}));
    test::settle(driven);
    CHECK(timer->cancel() == 0);
    loop->poll();

    SECTION("an error is thrown") {
        CHECK(timer->cancel() == 1);
        loop->run();
        CHECK_THROWS_AS(driven.block_on(waiting), mr::io_error);
    }
    SECTION("a cancel waits for the handler") {
        waiting.cancel();
        test::settle(driven);
        CHECK_FALSE(waiting.done());
        loop->run();
        CHECK_THROWS_AS(driven.block_on(waiting), mr::cancelled);
    }
    SECTION("the end of the io_context ends the wait") {
        timer.reset();
        loop.reset();
        CHECK_THROWS_AS(driven.block_on(waiting), mr::cancelled);
    }
}

TEST_CASE("a task gets the value of an Asio coroutine") {
    asio::io_context loop;
    auto busy = asio::make_work_guard(loop);
    const std::jthread runner{[&] { loop.run(); }};
    const auto inner = []() -> asio::awaitable<std::string> { co_return std::string(40, 'x'); };
    CHECK(test::context().block_on(asio::co_spawn(loop, inner(), mr::use_task{loop})) == std::string(40, 'x'));
    busy.reset();
}
