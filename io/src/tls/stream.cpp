#include "net/sockets.hpp"
#include "tls/engine.hpp"

#include <millrace/io/tls.hpp>
#include <millrace/runtime/timer.hpp>

namespace millrace {
namespace detail {

/// Moves an engine's bytes over a socket. After the handshake only the writer sends, and only the reader receives.
class tls_session final : public shared_reader {
public:
    using step = tls_engine::step;

    tls_session(const tls_context& settings, tcp_stream connected, std::optional<std::string> host)
        : socket{std::move(connected)}, engine_{settings, std::move(host)} {}

    // A signature's length is random. A simulation must not see that, so it moves each flight in one piece (Z1).
    task<void> shake_hands() {
        const std::size_t least_room = handle().keep_transfers_whole(true) ? piece_bytes : 0;
        for (;;) {
            const step last = engine_.shake_hands();
            if (last == step::failed) {
                send_at_once(); // The alert that tells the peer why.
                fail("complete the TLS handshake");
            }
            co_await flush();
            if (last == step::done) break;
            bool more = false;
            if (last == step::needs_input) more = co_await receive(least_room);
            if (!more) cut("cannot complete the TLS handshake: the peer closed the connection");
        }
        handle().keep_transfers_whole(false);
        engine_.input.commit(0); // The size of the next read must not follow the handshake's either.
    }

    task<std::size_t> read_some(std::span<std::byte> into) override {
        std::size_t count = kept_text_.give(into);
        while (count == 0) {
            const step last = engine_.decrypt(into, count);
            if (count != 0 || last == step::done || last == step::closed) break;
            if (last == step::failed) fail("read");
            const bool more = co_await receive();
            if (!more) cut("the TLS stream was cut without its closing alert (close_notify), so it may be truncated");
        }
        const bool won = co_await win_races{};
        if (won) co_return count;
        kept_text_.put_back(into.first(count));
        throw cancelled{};
    }

    task<void> write_all(std::span<const std::byte> bytes) {
        write_gate& gate = handle().writes;
        const async_mutex::guard turn = co_await gate.turn.lock();
        gate.require_whole(handle().path);
        while (!bytes.empty()) {
            const auto piece = bytes.first(std::min(bytes.size(), piece_bytes));
            const step last = engine_.encrypt(piece);
            if (last == step::closed) throw_io_error(std::make_error_code(std::errc::broken_pipe), name(), "write");
            if (last == step::failed) fail("write");
            gate.amid_message = true; // A record that has its number cannot be taken back.
            bytes = bytes.subspan(piece.size());
            co_await flush();
        }
        const bool won = co_await win_races{wait_effect::gives};
        if (!won) throw cancelled{};
        gate.amid_message = false;
    }

    task<void> finish_writing() {
        write_gate& gate = handle().writes;
        const async_mutex::guard turn = co_await gate.turn.lock();
        gate.require_whole(handle().path); // The alert would vouch for a part of a message.
        if (engine_.close() == step::failed) fail("write");
        co_await flush();
        handle().finished_writing.store(true, std::memory_order_relaxed);
        co_await wait_for_delivery();
    }

    void answer_closing_alert() {
        const bool complete = !handle().writes.amid_message && std::uncaught_exceptions() == 0;
        if (complete && engine_.owes_only_an_answer() && engine_.close() == step::done) send_at_once();
    }

    [[nodiscard]] std::filesystem::path name() const override { return socket.handle().path; }

    tcp_stream socket;

private:
    /// Several records share a system call, and still fit the cache.
    static constexpr std::size_t piece_bytes = std::size_t{64} * 1024;

    /// No closing alert is longer, with its record's header and padding.
    static constexpr std::size_t most_alert_bytes = 128;

    [[nodiscard]] socket_handle& handle() const { return socket_handle::of(socket.handle()); }

    // A TLS peer sends things that the program never asked for: session tickets, and its closing alert. If such a
    // message meets a closed socket, the reset drops whatever has not been delivered. No event reports delivery, so
    // this polls.
    task<void> wait_for_delivery() {
        constexpr std::chrono::microseconds longest_pause{20'000};
        for (std::chrono::microseconds pause{100}; !engine_.peer_has_closed();
             pause = std::min(2 * pause, longest_pause)) {
            const delivery_state state = handle().delivery();
            if (state.has_ended && state.unacknowledged_bytes > most_alert_bytes)
                throw_io_error(std::make_error_code(std::errc::connection_reset), name(), "write");
            if (state.has_ended || state.unacknowledged_bytes == 0) break;
            co_await sleep_for(pause);
        }
    }

    /// False at the end of the connection.
    task<bool> receive(std::size_t least_room = 0) {
        try {
            const std::size_t count = co_await socket.read_some(engine_.input.room(least_room));
            engine_.input.commit(count);
            co_return count != 0;
        } catch (const io_error& failure) {
            if (failure.code() != std::errc::connection_reset) throw;
        }
        co_return false;
    }

    // The count of sent bytes survives a cancel, so that finish_writing() can be tried again.
    task<void> flush() {
        for (;;) {
            if (sent_ == sending_.size()) {
                engine_.take_output().swap(sending_);
                sent_ = 0;
                if (sending_.empty()) co_return;
            }
            const std::size_t count =
                co_await io_operation{io_kind::send, &socket.handle(), &sending_[sent_], sending_.size() - sent_};
            sent_ += count;
        }
    }

    /// For a last alert, which is not worth a wait.
    void send_at_once() {
        const std::string alert = engine_.take_output();
        handle().send_without_waiting(std::as_bytes(std::span{alert}));
    }

    [[noreturn]] void fail(std::string_view action) {
        throw io_error{std::make_error_code(std::errc::protocol_error), name(),
                       "cannot " + std::string{action} + ": " + engine_.failure()};
    }

    [[noreturn]] void cut(std::string_view message) const {
        throw io_error{std::make_error_code(std::errc::connection_aborted), name(), message};
    }

    tls_engine engine_;
    read_buffer kept_text_; ///< Decrypted for a read that then lost a race.
    std::string sending_;
    std::size_t sent_ = 0;
};

} // namespace detail

namespace {

task<tls_stream> connect_and_shake_hands(tls_context trust, std::string host, std::uint16_t port,
                                         std::chrono::duration<double> limit) {
    tcp_stream peer = co_await tcp_stream::connect(host, port);
    co_return co_await tls_stream::connect(trust, std::move(peer), std::move(host), limit);
}

} // namespace

task<tls_stream> tls_stream::establish(std::shared_ptr<detail::tls_session> session,
                                       std::chrono::duration<double> limit) {
    try {
        co_await with_timeout(limit, session->shake_hands());
    } catch (const timed_out&) {
        throw io_error{std::make_error_code(std::errc::timed_out), session->name(),
                       "cannot complete the TLS handshake: the peer has not answered within its time limit"};
    }
    co_return tls_stream{std::move(session)};
}

task<tls_stream> tls_stream::accept(const tls_context& keys, tcp_stream peer, std::chrono::duration<double> limit) {
    return establish(std::make_shared<detail::tls_session>(keys, std::move(peer), std::nullopt), limit);
}

task<tls_stream> tls_stream::connect(const tls_context& trust, tcp_stream peer, std::string host,
                                     std::chrono::duration<double> limit) {
    return establish(std::make_shared<detail::tls_session>(trust, std::move(peer), std::move(host)), limit);
}

task<tls_stream> tls_stream::connect(const tls_context& trust, std::string host, std::uint16_t port,
                                     std::chrono::duration<double> limit) {
    return connect_and_shake_hands(trust, std::move(host), port, limit);
}

tls_stream& tls_stream::operator=(tls_stream&& other) noexcept {
    tls_stream taken{std::move(other)};
    session_.swap(taken.session_);
    return *this;
}

tls_stream::~tls_stream() {
    try {
        if (session_) session_->answer_closing_alert();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the peer sees a cut
    }
}

detail::tls_session& tls_stream::session() const {
    if (!session_) throw usage_error{"this tls_stream has been moved from"};
    return *session_;
}

std::shared_ptr<detail::shared_reader> tls_stream::share() const { return {session_, &session()}; }

task<std::size_t> tls_stream::read_some(std::span<std::byte> into) const { return session().read_some(into); }
task<void> tls_stream::write_all(std::span<const std::byte> bytes) const { return session().write_all(bytes); }
task<void> tls_stream::finish_writing() const { return session().finish_writing(); }
endpoint tls_stream::peer() const { return session().socket.peer(); }
native_descriptor tls_stream::native_handle() const { return session().socket.native_handle(); }

} // namespace millrace
