// Logs events in batches, and passes each batch on to its subscribers:   event_hub LOG PORT BATCH_SIZE LINGER_SECONDS
// Each line that a client sends is an event, unless it is "subscribe". A batch is written once it is full, or once its
// first event has lingered. A subscriber that falls too far behind is sent "missed N batches" in their place.

#include <millrace/millrace.hpp>

#include <iostream>

namespace mr = millrace;
using namespace std::chrono_literals;

class hub {
public:
    /// Ends once the events are closed and the last batch is on the device.
    mr::task<void> write_batches(mr::file log, std::size_t batch_size, std::chrono::duration<double> linger) {
        for (std::uint64_t end = 0;;) {
            const std::vector<std::string> batch = co_await events_.receive_many(batch_size, linger);
            if (batch.empty()) break;
            const auto text = std::make_shared<std::string>();
            for (const std::string& event : batch) text->append(event).push_back('\n');
            co_await log.write_at(end, std::as_bytes(std::span{*text}));
            end += text->size();
            batches_.send(text);
        }
        co_await log.sync();
    }

    /// Once the drain begins, a client that is being waited for is let go at once.
    mr::task<void> talk(mr::tcp_stream peer, std::stop_token draining) {
        mr::buffered_reader input{peer};
        while (const std::optional<std::string_view> line = co_await mr::until(draining, input.read_line())) {
            if (*line == "subscribe") co_return co_await mr::until(draining, feed(peer));
            co_await events_.send(std::string{*line});
        }
    }

    void close() noexcept { events_.close(); }

private:
    mr::task<void> feed(const mr::tcp_stream& subscriber) {
        auto news = batches_.subscribe();
        co_await subscriber.write_all("subscribed\n");
        for (std::uint64_t reported = 0; const auto batch = co_await news.receive(); reported = news.missed()) {
            std::string gap;
            if (news.missed() != reported) gap = "missed " + std::to_string(news.missed() - reported) + " batches\n";
            co_await mr::with_timeout(60s, subscriber.write_all(gap + **batch));
        }
    }

    mr::channel<std::string> events_{1024};
    mr::broadcast<std::shared_ptr<const std::string>> batches_{64};
};

static mr::task<void> run(char** arguments) {
    const std::size_t batch_size = mr::parse_as<std::uint32_t>(arguments[3]).value();
    const std::chrono::duration<double> linger{mr::parse_as<double>(arguments[4]).value()};
    mr::tcp_listener listener{"127.0.0.1", mr::parse_as<std::uint16_t>(arguments[2]).value()};
    mr::file log = co_await mr::file::open(arguments[1], {.access = mr::file_access::write});
    const mr::signal_set signals{SIGTERM, SIGINT};
    std::cout << "listening on 127.0.0.1:" << listener.port() << '\n' << std::flush;

    hub events;
    const auto talk = [&](mr::tcp_stream peer, std::stop_token draining) {
        return events.talk(std::move(peer), std::move(draining));
    };
    const auto serve = [&](mr::task_group& group) -> mr::task<void> {
        // The shield lets the writer store what has been accepted, even if serving fails.
        group.spawn(mr::shield(events.write_batches(std::move(log), batch_size, linger)));
        const auto served = co_await mr::as_result(mr::when_any(signals.next(), mr::serve(std::move(listener), talk)));
        events.close();
        served.value();
    };
    co_await mr::with_group(serve);
}

int main(int argc, char** argv) try {
    if (argc != 5) throw mr::usage_error{"usage: event_hub LOG PORT BATCH_SIZE LINGER_SECONDS"};
    mr::context context;
    context.block_on(run(argv));
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
