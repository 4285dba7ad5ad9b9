#include <millrace/io/detail/shortage.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/io/serve.hpp>
#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/spawn.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/timer.hpp>

#include <stop_token>

namespace millrace::detail {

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
        const job<void> deadline = start_deadline();
        co_await count_.until([this] { return connections_ == 0; }, wait_line::second, on_cancel::keep_waiting);
        deadline.cancel();
        std::rethrow_exception(end);
    }

    void release_seat() noexcept {
        const monitor::guard lock{count_};
        --connections_;
    }

private:
    bool try_to_take_seat() noexcept {
        if (connections_ == options_.max_connections) return false;
        ++connections_;
        return true;
    }

    task<void> admit_all() {
        for (bool has_run_out = false;; has_run_out = true) {
            try {
                if (has_run_out) co_await sleep_for(options_.pause);
                for (;;) co_await admit_one();
            } catch (const io_error& failure) {
                if (!is_shortage(failure.code())) throw;
            } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): a shortage like the others
            }
            co_await yield(); // Unlike the pause it needs no memory, so the handlers get to free some.
        }
    }

    task<void> admit_one() {
        co_await count_.until([this] { return try_to_take_seat(); });
        seat reserved{this};
        task<void> attendance = co_await clients_.next(std::move(reserved));
        spawn(std::move(attendance), job_name{"connection"}, stop_.get_token());
    }

    static task<void> stop_after(std::chrono::duration<double> limit, std::stop_source handlers) {
        [[maybe_unused]] const result<void> slept = co_await as_result(sleep_for(limit));
        handlers.request_stop();
    }

    // A job of its own, since the task that drains has been cancelled and can no longer sleep.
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
    std::stop_source stop_;
    monitor count_{"a connection to end, at max_connections", "its connections to drain"};
    std::size_t connections_ = 0;
};

void seat_releaser::operator()(running_server* server) const noexcept { server->release_seat(); }

task<void> run_server(acceptor& clients, serve_options options) {
    if (options.max_connections == 0) throw usage_error{"max_connections must be at least 1"};
    running_server server{clients, options};
    co_await server.run();
}

} // namespace millrace::detail
