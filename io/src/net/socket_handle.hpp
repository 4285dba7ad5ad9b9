#pragma once

#include "handle.hpp"
#include "net/read_buffer.hpp"
#include "net/write_gate.hpp"

#include <millrace/io/detail/socket.hpp>

namespace millrace::detail {

class simulator;
struct datagram_facts;
struct socket_address;

/// How much of what was written to a TCP connection has been delivered. Where the system does not say, all counts as
/// delivered.
struct delivery_state {
    std::size_t unacknowledged_bytes = 0;
    bool has_ended = false;
};

/// What a server can see of a connection, to tell whether its client is idle.
struct socket_traffic {
    std::atomic<std::uint64_t> transfers{0}; ///< Reads and writes that have moved bytes.
    std::atomic<std::uint32_t> waits{0};     ///< Reads and writes that are under way.
};

/// An open socket of the system or of a simulation, with whatever an interrupted operation has left for the next one.
///
/// U1: bytes or a client that the system gave to a wait which then lost a race are the next call's.
/// U2: once a connection has failed, no read reports a clean end.
class socket_handle : public io_handle {
public:
    socket_handle(int address_family, std::filesystem::path name) noexcept {
        path = std::move(name);
        family = address_family;
        is_socket = true;
    }

    static socket_handle& of(io_handle& socket) noexcept { return static_cast<socket_handle&>(socket); }

    /// Call this before a send or a receive goes to the backend. Returns true if the transfer was finished here
    /// instead.
    bool begin_transfer(io_operation& transfer) noexcept;
    /// Call this after a send or a receive. Returns the failure that the transfer must report, if any.
    std::error_code end_transfer(const io_operation& transfer, std::size_t count, std::error_code failure) noexcept;
    /// Makes `bytes` the first that the next receive gives (U1).
    void put_back(std::span<const std::byte> bytes) noexcept;

    // The following calls never wait. The calls that may wait are io_operations.
    /// An unconnected socket like this listener, for an accept to fill.
    [[nodiscard]] virtual owned_handle make_client() const = 0;
    virtual std::error_code bind(const socket_address& address) = 0;
    virtual std::error_code listen() = 0;
    virtual void set_option(int level, int option, int value) noexcept = 0;
    virtual std::error_code own_address(socket_address& into) const noexcept = 0;
    virtual bool peer_address(socket_address& into) const noexcept = 0;
    virtual std::error_code shut_down_writing() = 0;
    /// Drops what does not fit.
    virtual void send_without_waiting(std::span<const std::byte> bytes) = 0;
    [[nodiscard]] virtual delivery_state delivery() const noexcept = 0;
    /// Asks a simulation to cut no transfer short, and returns whether transfers are now kept whole.
    virtual bool keep_transfers_whole(bool /*whole*/) noexcept { return false; }
    /// These two give operation_would_block where they would have to wait.
    virtual std::error_code try_send_to(std::span<const std::byte> bytes, const socket_address& to) = 0;
    virtual std::error_code try_receive_from(std::span<std::byte> into, datagram_facts& facts) = 0;

    const simulator* simulated_by = nullptr;

    // The following members are for a stream.
    write_gate writes;
    std::shared_ptr<socket_traffic> traffic; ///< Set by a server, before the first transfer.
    std::atomic<bool> finished_writing{false};

    // The following members are for a listener or a datagram socket.
    async_mutex
        one_taker; ///< With several accepts in the system at once, none would find a client that another has kept.
    owned_handle kept_client;
    owned_handle watcher; ///< For a backend that waits for them through another descriptor.

private:
    void fail_for_good(std::error_code failure) noexcept;

    /// Set while bytes or a failure are kept, so that other reads can skip the lock.
    std::atomic<bool> has_leftovers_{false};
    spin_lock leftovers_lock_;
    read_buffer kept_bytes_;
    std::error_code failure_;
    bool has_gap_ = false; ///< Bytes could not be kept.
};

} // namespace millrace::detail
