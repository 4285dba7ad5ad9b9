#pragma once

#include "backend/simulated/seeded_choices.hpp"
#include "net/sockets.hpp"

#include <millrace/io/simulation.hpp>

#include <functional>
#include <map>
#include <string>

namespace millrace::detail {

class simulated_socket;

/// The clock, the packets that are under way, and who is bound where. The network is a single machine, so only the port
/// of an IP address matters. Sockets share ownership of the network, since they may outlive their simulation.
class simulated_network {
public:
    /// The clock does not start at zero, because zero means "no time" in several places.
    static constexpr instant start_time{std::chrono::hours{24}};

    explicit simulated_network(const simulation_options& options) noexcept;

    /// Calls `arrive` after a packet's delay, or later if `port` is cut off then. A Unix socket has port zero.
    void send(std::uint16_t port, std::function<void()> arrive);

    [[nodiscard]] instant next_arrival() const noexcept;
    void deliver_due();
    /// Drops the packets under way, and all later packets. Packets would keep their connections, and so this network,
    /// alive.
    void close() noexcept;

    void partition(std::uint16_t port) { held_back_.try_emplace(port); }
    void heal(std::uint16_t port);
    [[nodiscard]] bool is_cut_off(std::uint16_t port) const noexcept { return held_back_.contains(port); }

    /// Gives `socket` the address, with a free port in place of zero. Returns false if the address is in use.
    bool bind(simulated_socket& socket, socket_kind kind, socket_address& address);
    void unbind(socket_kind kind, const socket_address& address) noexcept;
    [[nodiscard]] simulated_socket* bound_to(socket_kind kind, const socket_address& address) const noexcept;
    std::uint16_t next_free_port(socket_kind kind) noexcept;

    seeded_choices choices;
    instant time = start_time;
    const double reset_chance;

private:
    struct packet {
        std::uint16_t port;
        std::function<void()> arrive;
    };
    /// A port, or else the bytes of a Unix address.
    using bound_name = std::tuple<socket_kind, std::uint16_t, std::string>;

    static std::tuple<socket_kind, std::uint16_t, std::string_view> key_of(socket_kind kind,
                                                                           const socket_address& address) noexcept;

    std::chrono::nanoseconds latency_;
    std::multimap<instant, packet> under_way_; ///< Of two with the same time, the one that was sent first comes first.
    std::map<std::uint16_t, std::vector<packet>> held_back_;
    std::map<bound_name, simulated_socket*, std::less<>> bound_;
    std::uint16_t last_port_ = 0;
    bool is_closed_ = false;
};

} // namespace millrace::detail
