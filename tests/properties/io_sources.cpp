#include "io/streams.hpp"
#include "properties/tokens.hpp"

#include <fstream>

#ifdef MILLRACE_HAS_TLS
#include "io/certificate.hpp"
#endif
#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace {

using namespace test::properties;

// A write or a connect that is cancelled may have reached the peer, so the supplies here are shielded.

/// Lines of three bytes, which each kind of read takes in turn.
template <class Stream>
class line_tokens : public token_source {
public:
    mr::task<std::size_t> take() override {
        co_await stand_aside{};
        std::optional<std::string_view> line;
        if (++takes_ % 2 == 0) {
            line = co_await input_->read_line();
        } else {
            const std::string_view bytes = co_await input_->read_exactly(3);
            line = bytes.substr(0, 2);
        }
        co_return line == "ab" ? 1 : 0;
    }
    mr::task<std::size_t> drain() override {
        co_await test::write_and_finish(*client_, "");
        const std::string rest = co_await test::read_all(*input_);
        co_return rest.size() / 3;
    }
    [[nodiscard]] bool takes_may_overlap() const override { return false; }

protected:
    void use(std::tuple<Stream, Stream> ends) {
        server_.emplace(std::move(std::get<0>(ends)));
        client_.emplace(std::move(std::get<1>(ends)));
        input_.emplace(*server_);
    }

    std::optional<Stream> client_;

private:
    std::optional<Stream> server_;
    std::optional<mr::buffered_reader> input_;
    std::size_t takes_ = 0;
};

mr::task<std::tuple<mr::tcp_stream, mr::tcp_stream>> connect_two_ends() {
    const mr::tcp_listener listener;
    co_return co_await mr::when_all(listener.accept(), mr::tcp_stream::connect("127.0.0.1", listener.port()));
}

class tcp_line_tokens final : public line_tokens<mr::tcp_stream> {
public:
    mr::task<void> open() override {
        use(co_await connect_two_ends());
        co_await client_->write_all("a"); // From here on, half a line is always under way.
    }
    mr::task<std::size_t> supply() override {
        co_await mr::shield(client_->write_all("b\nab\na"));
        co_return 2;
    }
};
const source_kind tcp_line_kind{"lines over TCP", make_source<tcp_line_tokens>};

/// Single bytes, straight from the socket.
class byte_tokens final : public token_source {
public:
    mr::task<void> open() override { ends_.emplace(co_await connect_two_ends()); }
    mr::task<std::size_t> supply() override {
        co_await mr::shield(std::get<1>(*ends_).write_all("abc"));
        co_return 3;
    }
    mr::task<std::size_t> take() override {
        std::array<std::byte, 2> into{};
        co_await stand_aside{};
        co_return co_await std::get<0>(*ends_).read_some(into);
    }
    mr::task<std::size_t> drain() override {
        std::get<1>(*ends_).finish_writing();
        const std::string rest = co_await test::read_all(std::get<0>(*ends_));
        co_return rest.size();
    }
    [[nodiscard]] bool takes_may_overlap() const override { return false; }

private:
    std::optional<std::tuple<mr::tcp_stream, mr::tcp_stream>> ends_;
};
const source_kind byte_kind{"bytes over TCP", make_source<byte_tokens>};

class datagram_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        const mr::endpoint itself{"127.0.0.1", socket_.port()};
        co_await socket_.send_to("x", itself);
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        std::array<std::byte, 2> into{};
        co_await stand_aside{};
        const mr::datagram received = co_await socket_.receive_from(into);
        co_return received.size;
    }
    mr::task<std::size_t> drain() override {
        co_await mr::sleep_for(1ms); // In a simulation, the last datagram could overtake the others.
        const mr::endpoint itself{"127.0.0.1", socket_.port()};
        co_await socket_.send_to("", itself);
        for (std::size_t count = 0;; ++count) {
            const std::size_t size = co_await take();
            if (size == 0) co_return count;
        }
    }

private:
    mr::udp_socket socket_;
};
const source_kind datagram_kind{"datagrams", make_source<datagram_tokens>};

#ifdef MILLRACE_HAS_TLS
class tls_line_tokens final : public line_tokens<mr::tls_stream> {
public:
    mr::task<void> open() override {
        auto plain = co_await connect_two_ends();
        auto secure =
            co_await mr::when_all(mr::tls_stream::accept(keys().first, std::move(std::get<0>(plain))),
                                  mr::tls_stream::connect(keys().second, std::move(std::get<1>(plain)), "localhost"));
        use(std::move(secure));
    }
    mr::task<std::size_t> supply() override {
        co_await mr::shield(client_->write_all("ab\n"));
        co_return 1;
    }

private:
    static const std::pair<mr::tls_context, mr::tls_context>& keys() {
        static const auto made = [] {
            const test::temporary_file pem{"", u8".pem"};
            test::write_certificate(pem.path);
            return std::pair{mr::tls_context::server(pem.path, pem.path), mr::tls_context::client(pem.path)};
        }();
        return made;
    }
};
const source_kind tls_line_kind{"lines over TLS", make_source<tls_line_tokens>};
#endif

/// Rows of a growing file, in the batches of one follower.
class followed_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        append("1\n");
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        co_await stand_aside{};
        const std::optional<mr::batch> rows = co_await batches_.next();
        co_return rows.value().row_count();
    }
    mr::task<std::size_t> drain() override {
        append("0\n");
        for (std::size_t count = 0;;) {
            const std::optional<mr::batch> rows = co_await batches_.next();
            count += rows.value().row_count();
            if (rows->row_count() == 0 || rows->column(0).values<std::int64_t>().back() != 0) continue;
            co_await batches_.close();
            co_return count - 1;
        }
    }
    [[nodiscard]] bool takes_may_overlap() const override { return false; }

private:
    void append(const char* line) const { std::ofstream{log_.path, std::ios::app | std::ios::binary} << line; }

    static mr::table_options one_column() {
        mr::table_options options;
        options.schema = mr::schema::from_string("n:int64");
        return options;
    }

    test::temporary_file log_{"n\n"};
    mr::async_generator<mr::batch> batches_ = mr::read_batches(mr::source::follow(log_.path), one_column());
};
const source_kind followed_kind{"source::follow", make_source<followed_tokens>, source_kind::real_backend};

#ifndef _WIN32
class connection_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        co_await mr::shield(mr::unix_stream::connect(name_));
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        co_await stand_aside{};
        co_await listener_.accept();
        co_return 1;
    }
    mr::task<std::size_t> drain() override {
        co_await mr::sleep_for(1ms); // In a simulation, the last client could overtake the others.
        const mr::unix_stream last = co_await mr::unix_stream::connect(name_);
        co_await test::write_and_finish(last, "last");
        for (std::size_t count = 0;; ++count) {
            const mr::unix_stream client = co_await listener_.accept();
            const std::string greeting = co_await test::read_all(client);
            if (greeting == "last") co_return count;
        }
    }

private:
    std::string name_ = '\0' + ("millrace-tokens-" + std::to_string(getpid()));
    mr::unix_listener listener_{name_};
};

class signal_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        std::raise(SIGUSR1);
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        co_await stand_aside{};
        const int number = co_await signals_.next();
        co_return number == SIGUSR1 ? 1 : 0;
    }
    mr::task<std::size_t> drain() override {
        std::raise(SIGUSR2);
        for (std::size_t count = 0;; ++count) {
            const int number = co_await signals_.next();
            if (number == SIGUSR2) co_return count;
        }
    }

private:
    mr::signal_set signals_{SIGUSR1, SIGUSR2};
};

/// Bytes in a pipe that is used as another library would use it.
class descriptor_tokens final : public token_source {
public:
    descriptor_tokens() { fcntl(ends_.reader, F_SETFL, O_NONBLOCK); }

    mr::task<std::size_t> supply() override {
        co_await mr::wait_writable(ends_.writer);
        co_return write(ends_.writer, "x", 1) == 1 ? 1 : 0;
    }
    mr::task<std::size_t> take() override {
        co_await mr::wait_readable(ends_.reader);
        co_return co_await drain();
    }
    mr::task<std::size_t> drain() override {
        std::size_t count = 0;
        for (char byte = 0; read(ends_.reader, &byte, 1) == 1;) ++count;
        co_return count;
    }
    [[nodiscard]] bool yields_to_winner() const override { return false; }

private:
    test::pipe ends_;
};

const source_kind connection_kind{"accept", make_source<connection_tokens>};
const source_kind signal_kind{"signal_set", make_source<signal_tokens>, source_kind::real_backend};
const source_kind descriptor_kind{"wait_readable", make_source<descriptor_tokens>, source_kind::real_backend};
#endif

} // namespace
