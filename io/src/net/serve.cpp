#include "net/connection_table.hpp"

#include <millrace/io/detail/shortage.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/io/serve.hpp>
#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/spawn.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/timer.hpp>

#ifndef _WIN32
#include <sys/resource.h>
#endif

namespace millrace::detail {
namespace {

class running_server {
public:
    running_server(acceptor& clients, serve_options options) : clients_{clients}, options_{options} {}

    task<void> run() {
        std::exception_ptr end;
        try {
            co_await admit_all();
        } catch (...) {
            end = std::current_exception();
        }
        clients_.stop_listening();
        draining_.request_stop();
        const job<void> deadline = start_deadline();
        if (newcomer_) { // The client has left the listener's queue, so nobody else could serve it.
            co_await seats_.until([this] { return has_free_seat(); }, wait_line::first, on_cancel::keep_waiting);
            try {
                seat_newcomer();
            } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a shutdown, or no memory
            }
        }
        co_await seats_.until([this] { return connections_.size() == 0; }, wait_line::second, on_cancel::keep_waiting);
        deadline.cancel();
        std::rethrow_exception(end);
    }

private:
    using clock = connection_table::clock;

    /// Counts a connection for as long as it lives, whether or not its job ever starts.
    class seat {
    public:
        seat(running_server& server, connection_table::position at) noexcept : server_{&server}, at_{at} {}
        seat(seat&& other) noexcept : server_{std::exchange(other.server_, nullptr)}, at_{other.at_} {}
        ~seat() {
            if (server_ == nullptr) return;
            const monitor::guard lock{server_->seats_};
            if (server_->newest_ == at_) server_->newest_.reset();
            server_->connections_.remove(at_);
        }

    private:
        running_server* server_;
        connection_table::position at_;
    };

    /// The members go in reverse order, so the stream is closed before the seat is free.
    struct seated_client {
        seated_client(seat place, task<void> work) noexcept : taken{std::move(place)}, attendance{std::move(work)} {}

        seat taken;
        task<void> attendance;
    };

    static task<void> attend(seated_client client) { co_await client.attendance; }

    [[nodiscard]] bool has_free_seat() const noexcept { return connections_.size() < options_.max_connections; }

    task<void> admit_all() {
        for (bool has_run_out = false;; has_run_out = true) {
            try {
                if (has_run_out) co_await sleep_for(options_.pause);
                for (;;) co_await admit_one();
            } catch (const io_error& failure) {
                if (!is_shortage(failure.code())) throw;
                drop_idle_client();           // The server is full, although not by its own count.
            } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): a shortage like the others
            }
            co_await yield(); // Unlike the pause, a yield needs no memory, so the handlers get to free some.
        }
    }

    // The client is accepted first, so that an idle client gives way only when another client really wants its seat.
    task<void> admit_one() {
        if (!newcomer_) newcomer_.emplace(co_await clients_.next(draining_.get_token()));
        while (is_full()) {
            try {
                co_await with_timeout(drop_idle_client(), seats_.until([this] { return has_free_seat(); }));
            } catch (const timed_out&) { // NOLINT(bugprone-empty-catch): another client may be idle by now
            }
        }
        seat_newcomer();
    }

    bool is_full() noexcept {
        const monitor::guard lock{seats_};
        return !has_free_seat();
    }

    /// Cancels the handler of an idle client, if there is one. Gives the time after which it is worth looking again.
    clock::duration drop_idle_client() noexcept {
        constexpr std::chrono::duration<double> shortest = std::chrono::milliseconds{1};
        constexpr std::chrono::duration<double> longest = std::chrono::years{100}; // So that no time can overflow.
        const auto idle = std::chrono::ceil<clock::duration>(std::clamp(options_.idle, shortest, longest));
        job<void> idler;
        {
            const monitor::guard lock{seats_};
            const clock::time_point time = now();
            idler = connections_.find_idle(time - idle, time);
            if (idler.done() && connections_.size() != 0) return connections_.oldest_sighting() + idle - time;
        }
        idler.cancel();
        return idle;
    }

    void seat_newcomer() {
        connection_table::position at;
        {
            const monitor::guard lock{seats_};
            newest_ = at = connections_.add(newcomer_->traffic, now());
        }
        seated_client client{seat{*this, at}, std::move(newcomer_->attendance)};
        newcomer_.reset();
        const job<void> handler = spawn(attend(std::move(client)), job_name{"connection"}, stop_.get_token());
        const monitor::guard lock{seats_};
        if (newest_) at->handler = handler;
    }

    static task<void> stop_after(std::chrono::duration<double> limit, std::stop_source handlers) {
        [[maybe_unused]] const result<void> slept = co_await as_result(sleep_for(limit));
        handlers.request_stop();
    }

    // The deadline is a separate job, since the draining task has been cancelled and can no longer sleep.
    job<void> start_deadline() noexcept {
        try {
            return spawn(stop_after(options_.drain, stop_), job_name{"drain"});
        } catch (const std::exception&) { // The executor is shutting down, or has no memory.
            stop_.request_stop();
            return {};
        }
    }

    acceptor& clients_;
    serve_options options_;
    std::stop_source draining_;
    std::stop_source stop_;
    std::optional<accepted_client> newcomer_; ///< Accepted, and waiting for a seat.

    monitor seats_{"a connection to end, at max_connections", "its connections to drain"};
    connection_table connections_;
    /// The newest connection, unless it has ended. Its job may end before spawn() has given the handle.
    std::optional<connection_table::position> newest_;
};

} // namespace

std::size_t default_max_connections() noexcept {
#ifndef _WIN32
    constexpr rlim_t kept_for_the_program = 64;
    if (rlimit descriptors{}; ::getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        const rlim_t spare = descriptors.rlim_cur - std::min(kept_for_the_program, descriptors.rlim_cur / 2);
        // Where the limit is high, most connections are idle, and few handlers have a file open at once.
        const rlim_t for_handlers = std::min(spare - spare / 2, std::max<rlim_t>(512, spare / 20));
        return static_cast<std::size_t>(std::max<rlim_t>(spare - for_handlers, 1));
    }
#endif
    return 65536;
}

task<void> run_server(acceptor& clients, serve_options options) {
    if (options.max_connections == 0) throw usage_error{"max_connections must be at least 1"};
    running_server server{clients, options};
    co_await server.run();
}

} // namespace millrace::detail
