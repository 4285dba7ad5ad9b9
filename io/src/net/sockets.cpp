#include "net/sockets.hpp"

#include <millrace/io/detail/socket.hpp>

#include <algorithm>

#ifndef _WIN32
#include <sys/ioctl.h>
#endif
#ifdef __linux__
#include <linux/sockios.h>
#endif

namespace millrace::detail {
namespace {

#ifdef _WIN32
constexpr bool cancel_hides_sent_bytes = true; // A cancelled overlapped send does not say how far it got.
#else
constexpr bool cancel_hides_sent_bytes = false;
#endif

owned_handle make_socket_handle(int family, std::filesystem::path name) {
    return owned_handle{new socket_handle{family, std::move(name)}};
}

int socket_option(native_descriptor socket, int option) noexcept {
    int value = 0;
    socklen_t size = sizeof value;
    ::getsockopt(socket, SOL_SOCKET, option, reinterpret_cast<char*>(&value), &size);
    return value;
}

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

owned_handle open_socket(int family, std::filesystem::path name) {
    auto handle = make_socket_handle(family, std::move(name));
#ifdef _WIN32
    handle->native = static_cast<native_handle>(
        WSASocketW(family, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
#else
    handle->native = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
#endif
    if (handle->native == no_handle) throw_io_error(native::last_error(), handle->path, "open a socket");
    return handle;
}

void set_option(const io_handle& socket, int level, int option, int value) noexcept {
    ::setsockopt(socket_of(socket), level, option, reinterpret_cast<const char*>(&value), sizeof value);
}

std::size_t unread_bytes(const io_handle& socket) noexcept {
#ifdef _WIN32
    u_long count = 0;
    ::ioctlsocket(socket_of(socket), FIONREAD, &count);
#else
    int count = 0;
    ::ioctl(socket_of(socket), FIONREAD, &count);
#endif
    return static_cast<std::size_t>(count);
}

delivery_state delivery_of([[maybe_unused]] const io_handle& socket) noexcept {
#ifdef __linux__
    // The state is read first: a connection that has ended by then will deliver no more.
    tcp_info connection{};
    socklen_t size = sizeof connection;
    int count = 0;
    if (::getsockopt(socket_of(socket), IPPROTO_TCP, TCP_INFO, &connection, &size) == 0 &&
        ::ioctl(socket_of(socket), SIOCOUTQ, &count) == 0) {
        return {static_cast<std::size_t>(count), connection.tcpi_state == TCP_CLOSE};
    }
#endif
    return {};
}

void set_blocking(const io_handle& socket, bool blocks) noexcept {
#ifdef _WIN32
    u_long nonblocking = blocks ? 0 : 1;
    ::ioctlsocket(socket_of(socket), FIONBIO, &nonblocking);
#else
    int nonblocking = blocks ? 0 : 1;
    ::ioctl(socket_of(socket), FIONBIO, &nonblocking);
#endif
}

owned_handle adopt_socket(native_descriptor socket, socket_role role, std::initializer_list<int> families,
                          std::string_view wanted) {
    const std::filesystem::path name = "(descriptor " + std::to_string(socket) + ")";
    socket_address local;
    if (::getsockname(socket, local.get(), &local.size) != 0) throw_io_error(native::last_error(), name, "adopt");
    const bool listens = role == socket_role::listener;
    if (std::ranges::find(families, local.bytes.ss_family) == families.end() ||
        socket_option(socket, SO_TYPE) != SOCK_STREAM || (socket_option(socket, SO_ACCEPTCONN) != 0) != listens) {
        throw io_error{std::make_error_code(std::errc::invalid_argument), name,
                       std::string{"cannot adopt: it is not a "} + (listens ? "listening " : "connected ") +
                           std::string{wanted} + " socket"};
    }
    auto handle = make_socket_handle(local.bytes.ss_family, name);
    handle->native = static_cast<native_handle>(socket);
    return handle;
}

task<void> wait_for_client(socket_handle& listening) {
    while (!listening.kept_client) {
        try {
            auto peer = make_socket_handle(listening.family, listening.path);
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
    const bool won = co_await win_races{};
    if (!won) throw cancelled{};
    gate.amid_message = false;
}

void stream_socket::finish_writing() const {
    constexpr int writing = 1; // SHUT_WR and SD_SEND.
    if (::shutdown(native_handle(), writing) != 0) throw_io_error(native::last_error(), handle_->path, "write");
    socket_handle::of(*handle_).finished_writing.store(true, std::memory_order_relaxed);
}

std::shared_ptr<const socket_traffic> watch_traffic(const stream_socket& stream) {
    return socket_handle::of(stream.handle()).traffic = std::make_shared<socket_traffic>();
}

std::shared_ptr<shared_reader> stream_socket::share() const { return std::make_shared<socket_reader>(handle()); }

} // namespace millrace::detail
