#pragma once

#include "support/backends.hpp"

#include <millrace/io/buffered_reader.hpp>
#include <millrace/io/serve.hpp>
#include <millrace/io/tls.hpp>
#include <millrace/io/unix.hpp>

namespace test {

/// The server's end, and then the client's.
inline std::tuple<mr::tcp_stream, mr::tcp_stream> connected(mr::executor& on, const mr::tcp_listener& listener,
                                                            const char* host = "127.0.0.1") {
    return on.block_on(mr::when_all(listener.accept(), mr::tcp_stream::connect(host, listener.port())));
}

template <class Reader>
mr::task<std::string> read_all(Reader& from) {
    std::string all;
    std::string piece(30'000, ' ');
    while (const std::size_t count = co_await from.read_some(bytes_of(piece))) all.append(piece, 0, count);
    co_return all;
}

template <class Stream>
mr::task<void> write_and_finish(const Stream& to, std::string_view text) {
    co_await to.write_all(text);
    if constexpr (std::same_as<Stream, mr::tls_stream>) {
        co_await to.finish_writing();
    } else {
        to.finish_writing();
    }
}

/// Awaited by a child of a when_any: makes another the winner, and cancels nobody.
struct late_racer {
    using knows_tasks = void;
    [[nodiscard]] bool await_ready() const noexcept { return false; }
    [[nodiscard]] bool await_suspend(std::coroutine_handle<mr::task<void>::promise_type> self) const noexcept {
        self.promise().forwards = true;
        self.promise().join->first.store(winner);
        return false;
    }
    void await_resume() const noexcept {}
    mr::detail::promise_base* winner;
};

/// Awaits `work` as the loser of a race that has not cancelled it yet. So it runs to its last step, as one does
/// that completes just after the winner.
template <mr::awaitable Work>
bool is_cancelled_by_lost_race(mr::executor& on, Work work) {
    mr::detail::promise_base winner;
    bool was_cancelled = false;
    const auto run_late = [&]() -> mr::task<void> {
        const late_racer decide_the_race{&winner};
        co_await decide_the_race;
        const auto outcome = co_await mr::as_result(std::move(work));
        was_cancelled = !outcome && mr::detail::is_cancellation(outcome.error());
    };
    on.block_on(mr::when_any(run_late()));
    return was_cancelled;
}

template <mr::awaitable Work>
void lose_a_race(mr::executor& on, Work work) {
    const bool has_lost = is_cancelled_by_lost_race(on, std::move(work));
    REQUIRE(has_lost);
}

/// The message of the io_error that `work` ends with.
template <mr::awaitable Work>
std::string io_failure(mr::executor& on, Work work) {
    return message_of<mr::io_error>([&] { on.block_on(std::move(work)); });
}

} // namespace test
