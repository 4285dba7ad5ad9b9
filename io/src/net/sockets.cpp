#include "net/sockets.hpp"

#include "net/system_socket.hpp"

#include <millrace/io/detail/socket.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

#ifdef _WIN32
constexpr bool cancel_hides_sent_bytes = true; // A cancelled overlapped send does not say how far it got.
#else
constexpr bool cancel_hides_sent_bytes = false;
#endif

// accept(2): these belong to one connection that has gone already, not to the listener.
bool concerns_one_connection(std::error_code code) noexcept {
#ifdef __linux__
    if (code.value() == EHOSTDOWN || code.value() == ENONET) return true;
#endif
    using enum std::errc;
    const auto passing = {connection_aborted,  connection_reset, protocol_error,     network_down,
                          network_unreachable, host_unreachable, no_protocol_option, operation_not_supported};
    return std::ranges::any_of(passing, [&](std::errc each) { return code == each; });
}

class socket_reader final : public shared_reader {
public:
    explicit socket_reader(io_handle& socket) noexcept : socket_{share_handle(socket)} {}

    task<std::size_t> read_some(std::span<std::byte> into) override {
        co_return co_await io_operation{io_kind::receive, socket_.get(), into.data(), into.size()};
    }
    [[nodiscard]] std::filesystem::path name() const override { return socket_->path; }

private:
    owned_handle socket_;
};

} // namespace

owned_handle open_socket(int family, socket_kind kind, std::filesystem::path name) {
    if (auto* const simulated = static_cast<simulator_with_network*>(current_simulator()))
        return simulated->open_socket(family, kind, std::move(name));
    return open_system_socket(family, kind, std::move(name));
}

owned_handle bind_socket(const endpoint& end, socket_kind kind) {
    const socket_address local = numeric_address(end, "listen");
    owned_handle opened = open_socket(local.family(), kind, name_of(end));
    socket_handle& socket = socket_handle::of(*opened);
#ifndef _WIN32 // On Windows, and for datagrams anywhere, the option would let another program take the port.
    if (kind == socket_kind::stream) socket.set_option(SOL_SOCKET, SO_REUSEADDR, 1);
#endif
    if (const std::error_code failure = socket.bind(local)) throw_io_error(failure, socket.path, "listen");
    return opened;
}

endpoint name_for_own_address(io_handle& socket) {
    socket_address bound;
    if (const std::error_code failure = socket_handle::of(socket).own_address(bound))
        throw_io_error(failure, socket.path, "listen");
    endpoint local = endpoint_of(bound);
    socket.path = name_of(local);
    return local;
}

task<void> wait_for_client(socket_handle& listening) {
    while (!listening.kept_client) {
        try {
            auto peer = listening.make_client();
            const std::size_t outcome = co_await io_operation{io_kind::accept, &listening, peer.get()};
            if (outcome != io_operation::not_ready) listening.kept_client = std::move(peer);
        } catch (const io_error& failure) {
            if (!concerns_one_connection(failure.code())) throw;
        }
    }
}

io_handle& socket_base::handle() const {
    if (!handle_) throw usage_error{"this socket has been moved from"};
    return *handle_;
}

native_descriptor socket_base::native_handle() const { return socket_of(handle()); }

task<void> stream_socket::write_all(std::span<const std::byte> bytes) const {
    socket_handle& socket = socket_handle::of(handle());
    write_gate& gate = socket.writes;
    const async_mutex::guard turn = co_await gate.turn.lock();
    gate.require_whole(socket.path);
    gate.amid_message = cancel_hides_sent_bytes && !bytes.empty();
    while (!bytes.empty()) {
        const std::size_t sent = co_await io_operation{io_kind::send, &socket, bytes.data(), bytes.size()};
        gate.amid_message = true;
        bytes = bytes.subspan(sent);
    }
    const bool won = co_await win_races{wait_effect::gives};
    if (!won) throw cancelled{};
    gate.amid_message = false;
}

void stream_socket::finish_writing() const {
    socket_handle& socket = socket_handle::of(handle());
    if (const std::error_code failure = socket.shut_down_writing()) throw_io_error(failure, socket.path, "write");
    socket.finished_writing.store(true, std::memory_order_relaxed);
}

std::shared_ptr<const socket_traffic> watch_traffic(const stream_socket& stream) {
    return socket_handle::of(stream.handle()).traffic = std::make_shared<socket_traffic>();
}

std::shared_ptr<shared_reader> stream_socket::share() const { return std::make_shared<socket_reader>(handle()); }

} // namespace millrace::detail
