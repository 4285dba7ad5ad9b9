#pragma once

#include "backend/simulated/simulated_network.hpp"

#include <list>

namespace millrace::detail {

/// One end of a simulated connection. It outlives its socket for as long as packets are under way to it.
///
/// Z2: an end gets its packets in the order in which they were sent. Each packet has its own delay, but whichever delay
///     is due takes the oldest from the queue.
class simulated_stream : public std::enable_shared_from_this<simulated_stream> {
public:
    /// `server_port` is what a partition cuts.
    simulated_stream(std::shared_ptr<simulated_network> network, std::uint16_t server_port) noexcept
        : network_{std::move(network)}, server_port_{server_port} {}

    /// Connects a client's end. This makes the server's end, which travels to the listener at `peer_address` as a
    /// packet does.
    void connect(io_operation& operation);
    /// Starts a send or a receive.
    void start(io_operation& transfer);
    void cancel(io_operation& operation) noexcept;

    /// Gives the number of bytes sent.
    std::size_t send(std::span<const std::byte> bytes);
    std::error_code finish_writing();
    /// With `resets_if_unread`, bytes that nobody has read turn the close into a reset, as they do on a real system.
    void close(bool resets_if_unread);

    socket_address own_address;
    socket_address peer_address;
    bool keeps_transfers_whole = false;

private:
    enum class packet_kind : std::uint8_t { connect, accepted, refused, data, finish, reset };
    struct packet {
        packet_kind kind;
        std::string bytes;
    };

    /// What may be under way or unread before a write has to wait.
    static constexpr std::size_t window_bytes = std::size_t{1} << 20U;

    void post_to_peer(packet_kind kind, std::string bytes = {});
    void post(packet sent);
    void arrive();
    void reach_listener();
    void go_on();
    void try_to_receive();
    void try_to_send();

    std::shared_ptr<simulated_network> network_;
    std::uint16_t server_port_;
    /// A closed end lets go of its peer, which breaks the cycle.
    std::shared_ptr<simulated_stream> peer_;
    std::weak_ptr<simulated_stream> former_peer_;
    std::list<packet> incoming_;
    read_buffer unread_;
    std::size_t window_used_ = 0; ///< By the bytes in `incoming_` and in `unread_`.
    io_operation* connecting_ = nullptr;
    io_operation* receiving_ = nullptr;
    io_operation* sending_ = nullptr;
    bool has_finished_ = false;
    bool peer_has_finished_ = false;
    bool is_doomed_ = false; ///< A reset is under way, and nothing is delivered after it.
    bool is_reset_ = false;
    bool is_closed_ = false;
};

} // namespace millrace::detail
