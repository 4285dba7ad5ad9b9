#include "net/addresses.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/detail/simulator.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <array>
#include <cstring>

namespace millrace {

std::string endpoint::to_string() const {
    return (address.find(':') != std::string::npos ? '[' + address + ']' : address) + ':' + std::to_string(port);
}

namespace detail {
namespace {

/// With AI_NUMERICHOST it never waits, and gives no address for a name.
std::vector<socket_address> look_up_addresses(const endpoint& end, int flags) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM; // Otherwise each address would come once for each kind of socket.
    wanted.ai_flags = flags | AI_NUMERICSERV;
    addrinfo* found = nullptr;
    const int fault = end.address.find('\0') != std::string::npos
                          ? EAI_NONAME
                          : getaddrinfo(end.address.c_str(), std::to_string(end.port).c_str(), &wanted, &found);
    if (fault != 0 && flags != AI_NUMERICHOST) {
        throw io_error{std::make_error_code(std::errc::host_unreachable), name_of(end),
                       std::string{"cannot resolve: "} + gai_strerror(fault)};
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned{found, freeaddrinfo};
    std::vector<socket_address> addresses;
    for (const addrinfo* at = found; at != nullptr; at = at->ai_next)
        addresses.emplace_back(at->ai_addr, at->ai_addrlen);
    return addresses;
}

} // namespace

socket_address::socket_address(const void* address, std::size_t length) noexcept
    : size{static_cast<socklen_t>(length)} {
    std::memcpy(&bytes, address, length);
}

// The port is at the same place for IPv4.
std::uint16_t socket_address::port() const noexcept {
    sockaddr_in6 address{};
    std::memcpy(&address, &bytes, sizeof address);
    return ntohs(address.sin6_port);
}

void socket_address::set_port(std::uint16_t number) noexcept {
    sockaddr_in6 address{};
    std::memcpy(&address, &bytes, sizeof address);
    address.sin6_port = htons(number);
    std::memcpy(&bytes, &address, sizeof address);
}

endpoint endpoint_of(const socket_address& address) {
    std::array<char, NI_MAXHOST> host{};
    ::getnameinfo(address.get(), address.size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    return {host.data(), address.port()};
}

std::filesystem::path name_of(const endpoint& end) {
    const std::string name = end.to_string();
    return std::u8string{name.begin(), name.end()};
}

socket_address numeric_address(const endpoint& end, std::string_view action) {
    const std::vector<socket_address> found = look_up_addresses(end, AI_NUMERICHOST);
    if (!found.empty()) return found.front();
    throw io_error{std::make_error_code(std::errc::invalid_argument), name_of(end),
                   "cannot " + std::string{action} + ": give an IP address, such as 127.0.0.1 or ::1"};
}

task<std::vector<socket_address>> resolve(endpoint end) {
    std::vector<socket_address> found = look_up_addresses(end, AI_NUMERICHOST);
    if (!found.empty()) co_return found;
    if (current_simulator() != nullptr) co_return look_up_addresses({"127.0.0.1", end.port}, AI_NUMERICHOST);
    co_return co_await run_blocking([&] { return look_up_addresses(end, 0); });
}

} // namespace detail
} // namespace millrace
