// This HTTP service answers an uploaded table with its column statistics:
//
//     http_service [PORT [ADDRESS [STALL_SECONDS]]]
//     curl --data-binary @trips.csv http://127.0.0.1:8080
//     curl http://127.0.0.1:8080/metrics
//
// Millrace owns the sockets, and Boost.Beast only parses what it is handed. The parse pulls the body as it
// needs it, so an upload of any size takes bounded memory. A `Schema` header gives column types.

#include <millrace/millrace.hpp>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include <iostream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

namespace http = boost::beast::http;
namespace mr = millrace;
using mr::statistics;

constexpr std::size_t receive_bytes = std::size_t{64} * 1024;

std::string prometheus_text(const mr::executor_counters& now) {
    std::string text;
    const auto add = [&](const std::string& name, const std::string& help, auto value) {
        text += "# HELP millrace_" + name + ' ' + help + '\n';
        text += "# TYPE millrace_" + name + (name.ends_with("_total") ? " counter\n" : " gauge\n");
        text += "millrace_" + name + ' ' + std::to_string(value) + '\n';
    };
    add("jobs_run_total", "Times that a worker ran a task.", now.jobs_run);
    add("steals_total", "Tasks taken from another worker.", now.steals);
    add("parks_total", "Times that a worker went to sleep.", now.parks);
    add("read_bytes_total", "Bytes read from files and sockets.", now.bytes_read);
    add("written_bytes_total", "Bytes written to files and sockets.", now.bytes_written);
    add("busy_seconds_total", "Time that all workers were busy.", std::chrono::duration<double>{now.busy_time}.count());
    add("live_jobs", "Jobs that have not ended.", now.live_jobs);
    add("queued_normal_tasks", "Tasks of normal priority that wait for a worker.", now.queued_normal);
    add("queued_background_tasks", "Background tasks that wait for a worker.", now.queued_background);
    add("queued_blocking_calls", "Calls that wait for the blocking pool.", now.queued_blocking);
    add("operations_in_flight", "I/O operations that have not ended.", now.operations_in_flight);
    add("pooled_bytes", "Memory kept for reuse.", now.pooled_bytes);
    return text;
}

std::string response(const std::string& status, const std::string& type, const std::string& body) {
    return "HTTP/1.1 " + status + "\r\nContent-Type: " + type + "\r\nContent-Length: " + std::to_string(body.size()) +
           "\r\nConnection: close\r\n\r\n" + body;
}

std::string refusal(const std::string& status, const mr::error& cause, const std::string& more = "") {
    return response(status, "application/json", "{\"error\":" + mr::json_string(cause.what()) + more + "}\n");
}

class connection {
public:
    connection(mr::tcp_stream peer, std::chrono::seconds stall) : peer_{std::move(peer)}, stall_{stall} {
        request_.body_limit(mr::unlimited);
    }

    mr::task<void> serve(const mr::context& context) {
        std::string reply;
        try {
            reply = co_await answer(context);
        } catch (const mr::cancelled&) {
            throw;
        } catch (const mr::parse_error& fault) {
            reply = refusal("400 Bad Request", fault, ",\"line\":" + std::to_string(fault.line()));
        } catch (const mr::timed_out& fault) {
            reply = refusal("408 Request Timeout", fault);
        } catch (const mr::error& fault) {
            reply = refusal("400 Bad Request", fault);
        }
        // A client that has disconnected is not worth reporting.
        [[maybe_unused]] const auto sent = co_await mr::as_result(mr::with_timeout(stall_, send_and_linger(reply)));
    }

private:
    /// A client that disconnects or stalls makes this throw, which ends the parse.
    struct body_reader {
        connection* from;

        [[nodiscard]] mr::task<std::size_t> read_some(std::span<std::byte> into) const {
            http::buffer_body::value_type& body = from->request_.get().body();
            body.data = into.data();
            body.size = into.size();
            while (body.size == into.size() && !from->request_.is_done()) {
                if (!from->parse_some()) co_await mr::with_timeout(from->stall_, from->receive(receive_bytes));
            }
            co_return into.size() - body.size;
        }
    };

    mr::task<std::string> answer(const mr::context& context) {
        co_await mr::with_timeout(stall_, read_header());
        if (request_.get().method() == http::verb::get && request_.get().target() == "/metrics")
            co_return response("200 OK", "text/plain; version=0.0.4", prometheus_text(context.counters()));
        if (request_.get()[http::field::expect] == "100-continue")
            co_await peer_.write_all("HTTP/1.1 100 Continue\r\n\r\n");

        mr::table_options options;
        options.schema = mr::schema::from_string(request_.get()["Schema"]);
        options.memory_bytes = std::size_t{16} << 20U;
        options.max_columns = 10'000;
        options.max_inflated_bytes = std::uint64_t{64} << 30U;
        const statistics none;
        const auto count = [](statistics& part, const mr::batch& rows) { part.add(rows); };
        const auto merge = [](statistics& total, statistics&& part) { total.add(std::move(part)); };
        const statistics all =
            co_await mr::fold<mr::batch>(mr::source::stream(body_reader{this}), none, count, merge, options);
        co_return response("200 OK", "application/json", all.to_json() + '\n');
    }

    mr::task<void> read_header() {
        while (!request_.is_header_done()) {
            if (!parse_some()) co_await receive(512);
        }
    }

    /// Returns false if the parser needs more bytes.
    bool parse_some() {
        if (buffer_.size() == 0) return false;
        boost::beast::error_code failure;
        buffer_.consume(request_.put(buffer_.data(), failure));
        if (failure == http::error::need_more) return false;
        if (failure && failure != http::error::need_buffer) throw mr::error{"bad HTTP: " + failure.message()};
        return true;
    }

    mr::task<void> receive(std::size_t most) {
        if (buffer_.size() > receive_bytes) throw mr::error{"bad HTTP: a chunk's header is too long"};
        const auto room = buffer_.prepare(most);
        const std::span<std::byte> into{static_cast<std::byte*>(room.data()), room.size()};
        const std::size_t count = co_await peer_.read_some(into);
        if (count == 0) throw mr::error{"the request ended early"};
        buffer_.commit(count);
    }

    // Closing with unread bytes would reset the connection, and the client could lose the answer.
    mr::task<void> send_and_linger(std::string_view reply) {
        co_await peer_.write_all(reply);
        peer_.finish_writing();
        for (;;) {
            buffer_.clear();
            co_await receive(receive_bytes);
        }
    }

    mr::tcp_stream peer_;
    std::chrono::seconds stall_;
    boost::beast::flat_buffer buffer_;
    http::request_parser<http::buffer_body> request_;
};

/// The first signal lets running uploads finish. A second signal has its default effect.
mr::task<void> first_of(mr::signal_set signals) {
    const mr::signal_set caught = std::move(signals);
    co_await caught.next();
}

} // namespace

int main(int argc, char** argv) try {
    const auto port = mr::parse_as<std::uint16_t>(argc > 1 ? argv[1] : "8080");
    const auto stall_seconds = mr::parse_as<std::uint16_t>(argc > 3 ? argv[3] : "30");
    if (!port || !stall_seconds) throw mr::usage_error{"usage: http_service [PORT [ADDRESS [STALL_SECONDS]]]"};

#ifdef __GLIBC__
    // Without this setting, malloc would keep the receive buffers of the largest burst of connections for good.
    mallopt(M_MMAP_THRESHOLD, static_cast<int>(receive_bytes));
#endif
    mr::context context;
    const std::chrono::seconds stall{*stall_seconds};
    const auto attend = [&](mr::tcp_stream peer) -> mr::task<void> {
        connection client{std::move(peer), stall};
        co_await client.serve(context);
    };
    mr::signal_set signals{SIGINT, SIGTERM};
    const std::string address = argc > 2 ? argv[2] : "127.0.0.1";
    mr::tcp_listener listener{address, *port};
    std::cout << "listening on " << mr::endpoint{address, listener.port()}.to_string() << '\n' << std::flush;
    context.block_on(
        mr::when_any(first_of(std::move(signals)), mr::serve(std::move(listener), attend, {.drain = stall})));
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
