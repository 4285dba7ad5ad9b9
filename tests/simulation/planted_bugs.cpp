// Five small programs, each with a bug that only some runs show, and with its fix.

#include "io/streams.hpp"

using test::mentions;

namespace {

void require_that(bool holds, const char* otherwise) {
    if (!holds) throw std::logic_error{otherwise};
}

/// The bug lets go of the lock between reading the balance and writing it.
mr::task<void> deposit_twice(mr::simulation& /*world*/, bool has_bug) {
    mr::async_mutex lock;
    int balance = 0;
    const auto deposit = [&]() -> mr::task<void> {
        mr::async_mutex::guard held = co_await lock.lock();
        const int before = balance;
        if (has_bug) {
            held.unlock();
            held = co_await lock.lock();
        }
        balance = before + 1;
    };
    co_await mr::when_all(deposit(), deposit());
    require_that(balance == 2, "an update was lost");
}

mr::task<void> lock_both(mr::async_mutex& first, mr::async_mutex& second) {
    const mr::async_mutex::guard outer = co_await first.lock();
    const mr::async_mutex::guard inner = co_await second.lock();
}

mr::task<void> transfer_both_ways(mr::simulation& /*world*/, bool has_bug) {
    mr::async_mutex left;
    mr::async_mutex right;
    mr::task<void> back = has_bug ? lock_both(right, left) : lock_both(left, right);
    co_await mr::when_all(lock_both(left, right), std::move(back));
}

/// The bug takes one read for the whole message.
mr::task<void> read_a_message(mr::simulation& /*world*/, bool has_bug) {
    const mr::tcp_listener listener;
    const mr::tcp_stream client = co_await mr::tcp_stream::connect("127.0.0.1", listener.port());
    const mr::tcp_stream server = co_await listener.accept();
    co_await client.write_all("amount=1250");
    std::string message(11, ' ');
    mr::buffered_reader input{server};
    if (has_bug) {
        co_await server.read_some(test::bytes_of(message));
    } else {
        co_await input.read_exactly(test::bytes_of(message));
    }
    require_that(message == "amount=1250", "the message was cut");
}

mr::task<void> send_payment(std::uint16_t port) {
    const mr::tcp_stream bank = co_await mr::tcp_stream::connect("bank.test", port);
    co_await bank.write_all("pay 17\n");
    mr::buffered_reader input{bank};
    co_await input.read_exactly(2);
}

/// The bug is a bank that does not know a payment which it has made before.
mr::task<void> pay_with_retries(mr::simulation& world, bool has_bug) {
    world.on_unhandled_error([](const std::exception_ptr& /*a reset*/) {});
    std::vector<std::string> payments;
    const auto take_payment = [&](mr::tcp_stream peer) -> mr::task<void> {
        mr::buffered_reader input{peer};
        const std::optional<std::string_view> request = co_await input.read_line();
        if (has_bug || std::ranges::count(payments, request.value()) == 0) payments.emplace_back(request.value());
        co_await peer.write_all("ok");
    };
    const auto retry = []() -> mr::task<void> {
        for (bool paid = false; !paid;) paid = (co_await mr::as_result(send_payment(7000))).has_value();
    };
    co_await mr::when_any(retry(), mr::serve(mr::tcp_listener{"127.0.0.1", 7000}, take_payment));
    require_that(payments.size() == 1, "a payment was repeated");
}

/// The bug waits for an answer without a limit, while the network fails at about the time of the request.
mr::task<void> ask_during_an_outage(mr::simulation& world, bool has_bug) {
    const mr::tcp_listener listener{"127.0.0.1", 7000};
    const auto answer = [&]() -> mr::task<void> {
        const mr::tcp_stream peer = co_await listener.accept();
        co_await test::write_and_finish(peer, "ok");
        co_await mr::sleep_for(1s);
    };
    const auto fail_soon = [&]() -> mr::task<void> {
        co_await mr::sleep_for(1800us);
        world.partition(7000);
    };
    mr::task<void> request = send_payment(7000);
    if (!has_bug) request = mr::with_timeout(5s, std::move(request));
    co_await mr::when_all(answer(), fail_soon(), mr::as_result(std::move(request)));
}

struct planted_bug {
    mr::task<void> (*program)(mr::simulation&, bool has_bug);
    const char* symptom;
    double reset_chance = 0;
};

} // namespace

TEST_CASE("simulate finds a planted bug, its seed replays it, and the fixed program passes") {
    const planted_bug planted =
        GENERATE(planted_bug{deposit_twice, "an update was lost"}, planted_bug{transfer_both_ways, "waits for a lock"},
                 planted_bug{read_a_message, "the message was cut"},
                 planted_bug{pay_with_retries, "a payment was repeated", 0.02},
                 planted_bug{ask_during_an_outage, "waits for a read from bank.test:7000"});
    CAPTURE(planted.symptom);
    mr::simulation_options options{.reset_chance = planted.reset_chance};
    std::uint64_t last_seed = 0;
    const auto failure_in = [&](std::uint64_t seeds, bool has_bug) {
        const auto run = [&](mr::simulation& world) {
            last_seed = world.seed();
            world.block_on(planted.program(world, has_bug));
        };
        return test::message_of<mr::error>([&] { mr::simulate(seeds, options, run); });
    };
    CHECK(failure_in(300, false).empty());
    const std::string found = failure_in(1000, true);
    CAPTURE(found);
    CHECK(mentions(found, planted.symptom));
    options.seed = last_seed;
    CHECK(failure_in(1, true) == found);
}
