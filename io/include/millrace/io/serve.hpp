#pragma once

#include <millrace/io/detail/socket.hpp>
#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

namespace millrace {
namespace detail {

/// The descriptors that the process may open, less some for the program and for the handlers.
MILLRACE_API std::size_t default_max_connections() noexcept;

} // namespace detail

struct serve_options {
    /// With this many handlers running, further clients wait. The default leaves descriptors for the handlers.
    std::size_t max_connections = detail::default_max_connections();
    /// How long to wait before accepting again, when descriptors or memory have run out.
    std::chrono::duration<double> pause = std::chrono::milliseconds{50};
    /// Once cancelled, how long the handlers may go on before they are cancelled too.
    std::chrono::duration<double> drain = std::chrono::seconds{5};
    /// While a new client waits for a free connection slot, a handler that has waited this long for its own client is
    /// cancelled.
    std::chrono::duration<double> idle = std::chrono::seconds{1};
};

/// A tcp_listener, a unix_listener, or anything else whose accept() can be awaited.
template <class Listener>
concept stream_listener = requires(Listener& listener) {
    { listener.accept() } -> awaitable;
};

namespace detail {

template <class Listener>
using accepted_t = await_result_t<decltype(std::declval<Listener&>().accept())>;

template <class Handler, class Stream>
concept plain_handler = awaitable<std::invoke_result_t<Handler&, Stream>>;
template <class Handler, class Stream>
concept connection_handler =
    plain_handler<Handler, Stream> || awaitable<std::invoke_result_t<Handler&, Stream, std::stop_token>>;

struct accepted_client {
    accepted_client() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    task<void> attendance;
    std::shared_ptr<const socket_traffic> traffic; ///< Null for a stream that is not Millrace's.
};

/// The part of a server that knows its types.
class MILLRACE_API acceptor {
public:
    virtual task<accepted_client> next(std::stop_token draining) = 0;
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

    task<accepted_client> next(std::stop_token draining) override {
        auto peer = co_await listener_->accept();
        accepted_client client;
        if constexpr (std::derived_from<decltype(peer), stream_socket>) client.traffic = watch_traffic(peer);
        client.attendance = attend(*handler_, std::move(peer), std::move(draining));
        co_return client;
    }
    void stop_listening() noexcept override { listener_ = nullptr; }

private:
    template <class Stream>
    static task<void> attend(Handler& handler, Stream peer, [[maybe_unused]] std::stop_token draining) {
        if constexpr (plain_handler<Handler, Stream>) {
            co_await std::invoke(handler, std::move(peer));
        } else {
            co_await std::invoke(handler, std::move(peer), std::move(draining));
        }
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
/// goes to the executor's on_unhandled_error. The handler may take a second argument, a std::stop_token that is
/// set when the drain begins.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: every handler has ended by then. A named listener is borrowed; a listener that is moved in is closed as
///           the drain begins, so that new clients are refused at once.
/// Cancel:   stops accepting, lets the handlers run for `drain`, then cancels them and waits for them.
/// Throws:   cancelled; io_error if the listener fails for good, after the same drain.
template <stream_listener Listener, class Handler>
    requires detail::connection_handler<detail::argument_t<Handler>, detail::accepted_t<Listener>>
task<void> serve(Listener&& listener, Handler&& handler, serve_options options = {}) {
    if constexpr (std::is_lvalue_reference_v<Listener>) {
        return detail::serve_with(std::addressof(listener), detail::accept(std::forward<Handler>(handler)), options);
    } else {
        return detail::serve_with(std::make_unique<Listener>(detail::pass_on(std::forward<Listener>(listener))),
                                  detail::accept(std::forward<Handler>(handler)), options);
    }
}

} // namespace millrace
