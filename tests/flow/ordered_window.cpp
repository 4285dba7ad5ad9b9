#include "runtime/waits.hpp"

#include <millrace/runtime/detail/ordered_window.hpp>

namespace {

using number_window = mr::detail::ordered_window<int>;

mr::task<void> launch_into(number_window& window, mr::task<void> lane) {
    window.launch((co_await mr::detail::current_scope{}).owner(), std::move(lane));
}

mr::task<void> close_window(number_window& window) { co_await window.close(); }

} // namespace

TEST_CASE("a window delivers in the order of its slots, however they are filled") {
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto window = std::make_shared<number_window>();
    {
        const auto lock = window->lock();
        const auto first = window->claim(0);
        const auto end_of_run = window->claim(0);
        window->fill(window->claim(0), 3);
        window->fill(window->claim(0, end_of_run), 2);
        window->fill(end_of_run, std::nullopt);
        window->fill(first, 1);
        window->end();
    }
    std::vector<int> taken;
    while (const auto number = driven.block_on(window->next())) taken.push_back(*number);
    CHECK(taken == std::vector{1, 2, 3});
}

TEST_CASE("a window charges a slot what it really holds, until it is delivered") {
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto window = std::make_shared<number_window>(mr::detail::window_limits{10, 100});
    {
        const auto lock = window->lock();
        CHECK(window->has_room(1000));
        const auto place = window->claim(90);
        CHECK_FALSE(window->has_room(11));
        window->fill(place, 1, 30);
        window->claim(0);
        CHECK(window->has_room(70));
        CHECK_FALSE(window->has_room(71));
        CHECK_FALSE(window->has_room(21, 2));
    }
    driven.block_on(window->next());
    const auto lock = window->lock();
    CHECK(window->has_room(100));
}

TEST_CASE("a window delivers nothing after a failure") {
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto window = std::make_shared<number_window>();
    {
        const auto lock = window->lock();
        window->fill(window->claim(0), 1, 0, std::make_exception_ptr(std::range_error{"second"}));
        window->fill(window->claim(0), 2);
    }
    CHECK(driven.block_on(window->next()) == 1);
    CHECK_THROWS_AS(driven.block_on(window->next()), std::range_error);
    CHECK_THROWS_AS(driven.block_on(window->next()), std::range_error);
}

TEST_CASE("a lane's failure reaches the consumer, and closing cancels the other lanes and waits for them") {
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto window = std::make_shared<number_window>();
    std::atomic<int> cancels{0};
    const auto stall = [&]() -> mr::task<void> { co_await test::forever(cancels); };
    const auto fail = []() -> mr::task<void> {
        co_await mr::yield();
        throw std::range_error{"in a lane"};
    };
    driven.block_on(launch_into(*window, stall()));
    driven.block_on(launch_into(*window, fail()));
    CHECK_THROWS_AS(driven.block_on(window->next()), std::range_error);
    CHECK(cancels == 0);
    driven.block_on(close_window(*window));
    CHECK(cancels == 1);
}
