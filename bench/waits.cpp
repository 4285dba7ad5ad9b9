// Channels, locks, timeouts and timers, in nanoseconds for each operation.

#include "waits.hpp"
#include "sum_of.hpp"

namespace bench {
namespace {

mr::task<void> send_ones(mr::channel<std::size_t>& into, std::size_t count) {
    for (std::size_t turn = 0; turn != count; ++turn) co_await into.send(1U);
}

mr::task<std::size_t> sum_received(mr::channel<std::size_t>& from, bool under_timeout) {
    for (std::size_t sum = 0;;) {
        std::optional<std::size_t> value;
        if (under_timeout) {
            value = co_await mr::with_timeout(distant_timeout, from.receive());
        } else {
            value = co_await from.receive();
        }
        if (!value) co_return sum;
        sum += *value;
    }
}

mr::task<std::size_t> pass_values(const arguments& request) {
    const std::size_t sides = request.number("sides");
    mr::channel<std::size_t> values{request.number("capacity")};
    std::vector<mr::task<void>> senders;
    std::vector<mr::job<std::size_t>> receivers;
    while (senders.size() != sides) {
        senders.push_back(send_ones(values, request.number("count") / sides));
        receivers.push_back(mr::spawn(sum_received(values, request.has("timeouts"))));
    }
    co_await mr::when_all(std::move(senders));
    values.close();
    std::size_t sum = 0;
    for (const auto& each : receivers) sum += co_await each;
    co_return sum;
}

mr::task<std::size_t> contend_for_mutex(const arguments& request) {
    constexpr std::size_t tasks = 8;
    mr::async_mutex mutex;
    std::size_t total = 0;
    co_await sum_of(tasks, [&](std::size_t /*index*/) -> mr::task<std::size_t> {
        for (std::size_t turns = request.number("count") / tasks; turns != 0; --turns) {
            const auto held = co_await mutex.lock();
            ++total;
        }
        co_return 0;
    });
    co_return total;
}

mr::task<std::size_t> take_naps() {
    for (std::size_t turn = 0; turn != naps_each; ++turn) co_await mr::sleep_for(nap_length);
    co_return naps_each;
}

mr::task<std::size_t> run_sleepers(const arguments& request) {
    std::vector<mr::job<std::size_t>> sleepers(request.number("count") / naps_each);
    for (auto& each : sleepers) each = mr::spawn(take_naps());
    std::size_t sum = 0;
    for (const auto& each : sleepers) sum += co_await each;
    co_return sum;
}

/// A stream of lines that never makes its reader wait, so that only the reader and its timeout are timed.
struct endless_lines {
    mr::task<std::size_t> read_some(std::span<std::byte> into) {
        const std::size_t count = std::min(into.size(), text.size() - offset);
        std::ranges::copy(std::as_bytes(std::span{text}).subspan(offset, count), into.begin());
        offset = (offset + count) % text.size();
        co_return count;
    }

    std::string text;
    std::size_t offset = 0;
};

mr::task<std::size_t> read_ready_lines(const arguments& request) {
    endless_lines stream;
    while (stream.text.size() < 65'536) stream.text += protocol_line;
    mr::buffered_reader input{stream};
    const bool under_timeout = request.has("timeouts");
    std::size_t bytes = 0;
    for (std::size_t turns = request.number("count"); turns != 0; --turns) {
        if (under_timeout) {
            bytes += (co_await mr::with_timeout(distant_timeout, input.read_line())).value().size();
        } else {
            bytes += (co_await input.read_line()).value().size();
        }
    }
    co_return bytes;
}

mr::task<std::size_t> exchange_lines(const mr::tcp_stream& end, bool asks, std::size_t round_trips) {
    mr::buffered_reader input{end};
    std::size_t bytes = 0;
    for (std::size_t turn = 0; turn != round_trips; ++turn) {
        if (asks) co_await mr::with_timeout(distant_timeout, end.write_all(protocol_line));
        bytes += (co_await mr::with_timeout(distant_timeout, input.read_line())).value().size();
        if (!asks) co_await mr::with_timeout(distant_timeout, end.write_all(protocol_line));
    }
    co_return bytes;
}

measurement line_protocol(const arguments& request) {
    allow_all_descriptors();
    const std::size_t connections = request.number("connections");
    const std::size_t round_trips = request.number("count") / connections;
    mr::context& context = request.context();
    const mr::tcp_listener listener;
    std::vector<mr::tcp_stream> ends;
    while (ends.size() < 2 * connections) {
        ends.push_back(context.block_on(mr::tcp_stream::connect("127.0.0.1", listener.port())));
        ends.push_back(context.block_on(listener.accept()));
    }
    const auto talk = [&](std::size_t at) { return exchange_lines(ends[at], at % 2 == 0, round_trips); };
    return timed_for_each(request, [&] { return context.block_on(sum_of(ends.size(), talk)); });
}

contender on_the_context(mr::task<std::size_t> (&work)(const arguments&)) {
    return [&work](const arguments& request) {
        mr::context& context = request.context();
        return timed_for_each(request, [&] { return context.block_on(work(request)); });
    };
}

void add_wait_contenders(registry& all) {
    all["channel"] = on_the_context(pass_values);
    all["mutex"] = on_the_context(contend_for_mutex);
    all["sleepers"] = on_the_context(run_sleepers);
    all["ready_lines"] = on_the_context(read_ready_lines);
    all["line_protocol"] = line_protocol;
}

const registration wait_contenders{add_wait_contenders};

} // namespace
} // namespace bench
