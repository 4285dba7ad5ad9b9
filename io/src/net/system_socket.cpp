// The system's calls on a socket, apart from those that wait, which are the backends'.

#include "net/system_socket.hpp"

#include <algorithm>
#include <array>

#ifndef _WIN32
#include <sys/ioctl.h>
#endif
#ifdef __linux__
#include <linux/sockios.h>
#endif

namespace millrace::detail {
namespace {

std::error_code outcome_of_call(std::ptrdiff_t result) noexcept {
    if (result >= 0) return {};
#ifdef _WIN32
    if (WSAGetLastError() == WSAEWOULDBLOCK) return std::make_error_code(std::errc::operation_would_block);
#endif
    return native::last_error();
}

int socket_option(native_descriptor socket, int option) noexcept {
    int value = 0;
    socklen_t size = sizeof value;
    ::getsockopt(socket, SOL_SOCKET, option, reinterpret_cast<char*>(&value), &size);
    return value;
}

void prepare_to_accept([[maybe_unused]] const io_handle& listener) noexcept {
#ifndef _WIN32
    set_blocking(listener, false); // For accept_at_once().
#endif
}

class system_socket final : public socket_handle {
public:
    using socket_handle::socket_handle;

    [[nodiscard]] owned_handle make_client() const override { return owned_handle{new system_socket{family, path}}; }

    std::error_code bind(const socket_address& address) override {
        return outcome_of_call(::bind(socket_of(*this), address.get(), address.size));
    }
    std::error_code listen() override {
        prepare_to_accept(*this);
        return outcome_of_call(::listen(socket_of(*this), SOMAXCONN));
    }

    void set_option(int level, int option, int value) noexcept override {
        ::setsockopt(socket_of(*this), level, option, reinterpret_cast<const char*>(&value), sizeof value);
    }

    std::error_code own_address(socket_address& into) const noexcept override {
        return outcome_of_call(::getsockname(socket_of(*this), into.get(), &into.size));
    }

    bool peer_address(socket_address& into) const noexcept override {
        if (::getpeername(socket_of(*this), into.get(), &into.size) == 0) return true;
#ifdef __linux__
        // This still answers after a reset, if it is given exactly the room that it needs.
        into.size = family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
        return ::getsockopt(socket_of(*this), SOL_SOCKET, SO_PEERNAME, into.get(), &into.size) == 0;
#else
        return false;
#endif
    }

    std::error_code shut_down_writing() override {
        constexpr int writing = 1; // SHUT_WR and SD_SEND.
        return outcome_of_call(::shutdown(socket_of(*this), writing));
    }

    void send_without_waiting(std::span<const std::byte> bytes) override {
        io_operation send{io_kind::send, this, bytes.data(), bytes.size()};
        native::transfer_at_once(send);
    }

    [[nodiscard]] delivery_state delivery() const noexcept override {
#ifdef __linux__
        // The state is read first: a connection that has ended by then will deliver no more.
        tcp_info connection{};
        socklen_t size = sizeof connection;
        int count = 0;
        if (::getsockopt(socket_of(*this), IPPROTO_TCP, TCP_INFO, &connection, &size) == 0 &&
            ::ioctl(socket_of(*this), SIOCOUTQ, &count) == 0) {
            return {static_cast<std::size_t>(count), connection.tcpi_state == TCP_CLOSE};
        }
#endif
        return {};
    }

    std::error_code try_send_to(std::span<const std::byte> bytes, const socket_address& to) override {
        if (bytes.size() > most_datagram_bytes) return std::make_error_code(std::errc::message_size);
        return outcome_of_call(::sendto(socket_of(*this), reinterpret_cast<const char*>(bytes.data()),
                                        static_cast<std::uint16_t>(bytes.size()), 0, to.get(), to.size));
    }

    std::error_code try_receive_from(std::span<std::byte> into, datagram_facts& facts) override {
        const auto room = static_cast<std::uint16_t>(std::min(into.size(), most_datagram_bytes));
        const auto receive = [&](int flags) {
            facts.sender = {};
            return ::recvfrom(socket_of(*this), reinterpret_cast<char*>(into.data()), room, flags, facts.sender.get(),
                              &facts.sender.size);
        };
#ifdef _WIN32
        // Windows reports here that an earlier datagram found no receiver.
        int whole = receive(0);
        while (whole < 0 && WSAGetLastError() == WSAECONNRESET) whole = receive(0);
        if (whole < 0 && WSAGetLastError() == WSAEMSGSIZE) whole = room + 1;
#else
        const ssize_t whole = receive(MSG_TRUNC);
#endif
        if (whole < 0) return outcome_of_call(whole);
        facts.truncated = whole > room;
        facts.size = facts.truncated ? room : static_cast<std::size_t>(whole);
        return {};
    }

    // Closing on unread bytes resets the connection, which drops whatever has not been sent yet. So those bytes are
    // read first, unless nothing is at stake: the reset then tells the peer that its bytes went unread.
    void before_close() noexcept override {
        if (!has_unread_bytes()) return;
        if (!finished_writing.load(std::memory_order_relaxed) && delivery().unacknowledged_bytes == 0) return;
        constexpr int most_reads = 64;
        constexpr std::uint16_t piece_bytes = 16384;
        std::array<char, piece_bytes> unread; // NOLINT(cppcoreguidelines-pro-type-member-init): it is only written
        for (int reads = 0; reads != most_reads && has_unread_bytes(); ++reads) {
            if (::recv(socket_of(*this), unread.data(), piece_bytes, 0) <= 0) return;
        }
    }

private:
    [[nodiscard]] bool has_unread_bytes() const noexcept {
#ifdef _WIN32
        u_long count = 0;
        ::ioctlsocket(socket_of(*this), FIONREAD, &count);
#else
        int count = 0;
        ::ioctl(socket_of(*this), FIONREAD, &count);
#endif
        return count != 0;
    }
};

} // namespace

owned_handle open_system_socket(int family, socket_kind kind, std::filesystem::path name) {
    owned_handle handle{new system_socket{family, std::move(name)}};
    const int type = kind == socket_kind::stream ? SOCK_STREAM : SOCK_DGRAM;
#ifdef _WIN32
    handle->native = static_cast<native_handle>(
        WSASocketW(family, type, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
#else
    handle->native = ::socket(family, type | SOCK_CLOEXEC, 0);
#endif
    if (handle->native == no_handle) throw_io_error(native::last_error(), handle->path, "open a socket");
    if (kind == socket_kind::datagram) set_blocking(*handle, false);
    return handle;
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

#ifndef _WIN32
bool accept_at_once(io_operation& accept) noexcept {
    const int client = ::accept4(socket_of(*accept.target), nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    static_cast<io_handle*>(accept.data)->native = client;
    accept.finish(0, outcome_of_call(client));
    return true;
}
#endif

owned_handle adopt_socket(native_descriptor socket, socket_role role, std::initializer_list<int> families,
                          std::string_view wanted) {
    const std::filesystem::path name = "(descriptor " + std::to_string(socket) + ")";
    socket_address local;
    if (::getsockname(socket, local.get(), &local.size) != 0) throw_io_error(native::last_error(), name, "adopt");
    const bool listens = role == socket_role::listener;
    if (std::ranges::find(families, local.family()) == families.end() ||
        socket_option(socket, SO_TYPE) != SOCK_STREAM || (socket_option(socket, SO_ACCEPTCONN) != 0) != listens) {
        throw io_error{std::make_error_code(std::errc::invalid_argument), name,
                       std::string{"cannot adopt: it is not a "} + (listens ? "listening " : "connected ") +
                           std::string{wanted} + " socket"};
    }
    owned_handle handle{new system_socket{local.family(), name}};
    handle->native = static_cast<native_handle>(socket);
    if (listens) prepare_to_accept(*handle);
    return handle;
}

} // namespace millrace::detail
