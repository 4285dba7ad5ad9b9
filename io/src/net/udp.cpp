#include "net/sockets.hpp"

#include <millrace/io/udp.hpp>
#include <millrace/runtime/detail/tally.hpp>

#include <algorithm>

namespace millrace {
namespace {

using namespace detail;

/// Makes a non-blocking call while the task's races are held still, so that the task wins those races if the call takes
/// or sends something (A1). The await gives the call's result.
template <std::invocable Call>
class attempt_in_races {
public:
    using knows_tasks = void;

    attempt_in_races(const Call& call, wait_effect effect) noexcept : call_{&call}, effect_{effect} {}

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) {
        promise_base& task = self.promise();
        task.forwards = true;
        {
            race_claim claim{task, effect_};
            if (claim.lost()) throw cancelled{};
            outcome_ = (*call_)();
            if (!outcome_) claim.win();
        }
        task.forwards = false; // The wait for readiness that may follow decides no race.
        return false;
    }
    [[nodiscard]] std::error_code await_resume() const noexcept { return outcome_; }

private:
    const Call* call_;
    wait_effect effect_;
    std::error_code outcome_;
};

bool must_wait(std::error_code outcome) noexcept { return outcome == std::errc::operation_would_block; }

} // namespace

udp_socket::udp_socket(const std::string& address, std::uint16_t port)
    : socket_base{bind_socket({address, port}, socket_kind::datagram)}, port_{name_for_own_address(*handle_).port} {}

task<void> udp_socket::send_to(std::span<const std::byte> bytes, endpoint to) const {
    socket_handle& socket = socket_handle::of(handle());
    const std::vector<socket_address> addresses = co_await resolve(to);
    const auto fitting = std::ranges::find(addresses, socket.family, &socket_address::family);
    const socket_address& address = fitting != addresses.end() ? *fitting : addresses.front();
    const auto send = [&] { return socket.try_send_to(bytes, address); };
    const async_mutex::guard turn = co_await socket.writes.turn.lock();
    for (;;) {
        const std::error_code outcome = co_await attempt_in_races{send, wait_effect::gives};
        if (!outcome) break;
        if (!must_wait(outcome)) throw_io_error(outcome, name_of(to), "send");
        co_await io_operation{io_kind::wait_writable, &socket};
    }
    tally(io_tally::bytes_written, bytes.size());
}

task<datagram> udp_socket::receive_from(std::span<std::byte> into) const {
    socket_handle& socket = socket_handle::of(handle());
    datagram_facts facts;
    const auto receive = [&] { return socket.try_receive_from(into, facts); };
    const async_mutex::guard turn = co_await socket.one_taker.lock();
    for (;;) {
        const std::error_code outcome = co_await attempt_in_races{receive, wait_effect::takes};
        if (!outcome) break;
        if (!must_wait(outcome)) throw_io_error(outcome, socket.path, "read");
        co_await io_operation{io_kind::wait_readable, &socket};
    }
    tally(io_tally::bytes_read, facts.size);
    datagram received;
    received.size = facts.size;
    received.sender = endpoint_of(facts.sender);
    received.truncated = facts.truncated;
    co_return received;
}

} // namespace millrace
