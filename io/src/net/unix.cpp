#include "net/system_socket.hpp"

#include <millrace/io/unix.hpp>
#include <millrace/runtime/timer.hpp>

#include <cstddef>
#include <cstring>

namespace millrace {
namespace {

using namespace detail;

#ifdef _WIN32
constexpr bool backend_connects_unix_sockets = true;
#else
constexpr bool backend_connects_unix_sockets = false; // See connect_at_once().
#endif

bool is_abstract(const std::filesystem::path& path) noexcept { return !path.empty() && path.native().front() == 0; }

socket_address unix_address(const std::filesystem::path& path, std::string_view action) {
    if (!is_abstract(path)) refuse_nul(path, action);
    const std::u8string name = path.u8string();
    sockaddr_un local{};
    if (name.empty() || name.size() >= sizeof local.sun_path) {
        throw io_error{std::make_error_code(name.empty() ? std::errc::invalid_argument : std::errc::filename_too_long),
                       path,
                       "cannot " + std::string{action} + ": the path of a Unix socket must have 1 to " +
                           std::to_string(sizeof local.sun_path - 1) + " bytes"};
    }
    local.sun_family = AF_UNIX;
    std::memcpy(local.sun_path, name.data(), name.size());
    socket_address address;
    std::memcpy(&address.bytes, &local, sizeof local);
    // An abstract name has no terminator: every byte counts.
    address.size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size() + (is_abstract(path) ? 0 : 1));
    return address;
}

/// A Unix socket connects at once or not at all. EAGAIN means that the listener's queue is full, and
/// no event says when it has room.
std::error_code connect_at_once(const io_handle& socket, const socket_address& address) noexcept {
    set_blocking(socket, false);
    const bool connected = ::connect(socket_of(socket), address.get(), address.size) == 0;
    const std::error_code failure = connected ? std::error_code{} : native::last_error();
    set_blocking(socket, true);
    return failure;
}

bool is_left_over(const std::filesystem::path& path, const socket_address& address) {
    std::error_code unknown;
    return std::filesystem::is_socket(std::filesystem::symlink_status(path, unknown)) &&
           connect_at_once(*open_socket(AF_UNIX, socket_kind::stream, path), address) == std::errc::connection_refused;
}

} // namespace

/// Removes a socket's name, unless another listener has taken it since.
class unix_listener::bound_name {
public:
    explicit bound_name(const std::filesystem::path& path)
        : path_{std::filesystem::absolute(path)}, made_{native::status(path_)} {}
    bound_name(const bound_name&) = delete;
    bound_name& operator=(const bound_name&) = delete;
    ~bound_name() {
        try {
            const file_info found = native::status(path_);
            if (found.device == made_.device && found.inode == made_.inode) std::filesystem::remove(path_);
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next listener replaces what is left
        }
    }

private:
    std::filesystem::path path_;
    file_info made_;
};

task<unix_stream> unix_stream::connect(std::filesystem::path path) {
    const socket_address address = unix_address(path, "connect");
    auto socket = open_socket(AF_UNIX, socket_kind::stream, std::move(path));
    if (backend_connects_unix_sockets || current_simulator() != nullptr) {
        co_await io_operation{io_kind::connect, socket.get(), address.get(), static_cast<std::size_t>(address.size)};
        co_return unix_stream{std::move(socket)};
    }
    for (std::chrono::milliseconds pause{0};; pause = std::chrono::milliseconds{5}) {
        co_await sleep_for(pause);
        const std::error_code failure = connect_at_once(*socket, address);
        if (!failure) break;
        if (failure != std::errc::resource_unavailable_try_again) throw_io_error(failure, socket->path, "connect");
    }
    co_return unix_stream{std::move(socket)};
}

unix_stream unix_stream::adopt(native_descriptor socket) {
    return unix_stream{adopt_socket(socket, socket_role::stream, {AF_UNIX}, "Unix stream")};
}

unix_listener::unix_listener(const std::filesystem::path& path)
    : socket_base{open_socket(AF_UNIX, socket_kind::stream, path)} {
    const socket_address address = unix_address(path, "listen");
    socket_handle& socket = socket_handle::of(*handle_);
    const bool makes_a_file = !is_abstract(path) && socket.simulated_by == nullptr;
    std::error_code failure = socket.bind(address);
    if (failure == std::errc::address_in_use && makes_a_file && is_left_over(path, address) &&
        std::filesystem::remove(path, failure))
        failure = socket.bind(address);
    if (!failure && makes_a_file) name_ = std::make_shared<const bound_name>(path);
    if (!failure) failure = socket.listen();
    if (failure) throw_io_error(failure, path, "listen");
}

unix_listener unix_listener::adopt(native_descriptor socket) {
    return unix_listener{adopt_socket(socket, socket_role::listener, {AF_UNIX}, "Unix stream")};
}

task<unix_stream> unix_listener::accept() const {
    return accept_on(handle(), [](owned_handle socket) { return unix_stream{std::move(socket)}; });
}

} // namespace millrace
