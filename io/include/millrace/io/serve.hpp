#pragma once

#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <chrono>
#include <functional>
#include <limits>
#include <memory>

namespace millrace {

struct serve_options {
    /// With this many handlers running, further clients wait in the listener's queue.
    std::size_t max_connections = std::numeric_limits<std::size_t>::max();
    /// How long to wait before accepting again, when descriptors or memory have run out.
    std::chrono::duration<double> pause = std::chrono::milliseconds{50};
    /// Once cancelled, how long the handlers may go on before they are cancelled too.
    std::chrono::duration<double> drain = std::chrono::seconds{5};
};

/// A tcp_listener, a unix_listener, or anything else whose accept() can be awaited.
template <class Listener>
concept stream_listener = requires(Listener& listener) {
    { listener.accept() } -> awaitable;
};

namespace detail {

template <class Listener>
using accepted_t = await_result_t<decltype(std::declval<Listener&>().accept())>;

class running_server;

/// Counts a connection for as long as it lives, whether or not its job ever starts.
struct MILLRACE_API seat_releaser {
    void operator()(running_server* server) const noexcept;
};
using seat = std::unique_ptr<running_server, seat_releaser>;

/// The part of a server that knows its types.
class MILLRACE_API acceptor {
public:
    /// Waits for a client, and gives the task that attends to it.
    virtual task<task<void>> next(seat reserved) = 0;
    virtual void stop_listening() noexcept = 0;

protected:
    ~acceptor() = default;
};

MILLRACE_API task<void> run_server(acceptor& clients, serve_options options);

template <class ListenerPointer, class Handler>
class typed_acceptor final : public acceptor {
public:
    typed_acceptor(ListenerPointer listener, Handler& handler) noexcept
        : listener_{std::move(listener)}, handler_{&handler} {}

    task<task<void>> next(seat reserved) override {
        auto peer = co_await listener_->accept();
        co_return attend(std::move(reserved), *handler_, std::move(peer));
    }
    void stop_listening() noexcept override { listener_ = nullptr; }

private:
    template <class Stream>
    static task<void> attend([[maybe_unused]] seat taken, Handler& handler, Stream peer) {
        Stream own = std::move(peer); // So that it is closed before the seat is free.
        co_await std::invoke(handler, std::move(own));
    }

    ListenerPointer listener_;
    Handler* handler_;
};

template <class ListenerPointer, class Handler>
task<void> serve_with(ListenerPointer listener, Handler handler, serve_options options) {
    typed_acceptor<ListenerPointer, Handler> clients{std::move(listener), handler};
    co_await run_server(clients, options);
}

} // namespace detail

/// Accepts connections until it is cancelled, and awaits `handler(stream)` for each in a job of its own,
/// so several workers may call the handler at once. What a handler throws ends only its connection, and
/// goes to the executor's on_unhandled_error.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: every handler has ended by then. A named listener is borrowed; one that is moved in is
///           closed as the drain begins, so that new clients are refused at once.
/// Cancel:   stops accepting, lets the handlers run for `drain`, then cancels them and waits for them.
/// Throws:   cancelled; io_error if the listener fails for good, after the same drain.
template <stream_listener Listener, class Handler>
    requires awaitable<std::invoke_result_t<detail::argument_t<Handler>&, detail::accepted_t<Listener>>>
task<void> serve(Listener&& listener, Handler&& handler, serve_options options = {}) {
    if constexpr (std::is_lvalue_reference_v<Listener>) {
        return detail::serve_with(std::addressof(listener), detail::accept(std::forward<Handler>(handler)), options);
    } else {
        return detail::serve_with(std::make_unique<Listener>(std::forward<Listener>(listener)),
                                  detail::accept(std::forward<Handler>(handler)), options);
    }
}

} // namespace millrace
