#pragma once

#include "handle.hpp"
#include "net/read_buffer.hpp"
#include "net/write_gate.hpp"

#include <millrace/io/detail/socket.hpp>

namespace millrace::detail {

/// What a server can see of a connection, to tell whether its client is idle.
struct socket_traffic {
    std::atomic<std::uint64_t> transfers{0}; ///< Reads and writes that have moved bytes.
    std::atomic<std::uint32_t> waits{0};     ///< Reads and writes that are under way.
};

/// An open socket, with whatever an interrupted operation has left for the next one.
///
/// H1: bytes or a client that the system gave to a wait which then lost a race are the next call's.
/// H2: once a connection has failed, no read reports a clean end.
class socket_handle final : public io_handle {
public:
    socket_handle(int address_family, std::filesystem::path name) noexcept {
        path = std::move(name);
        family = address_family;
        is_socket = true;
    }

    static socket_handle& of(io_handle& socket) noexcept { return static_cast<socket_handle&>(socket); }

    /// Before a send or a receive goes to the backend. True if it has been finished here instead.
    bool begin_transfer(io_operation& transfer) noexcept;
    /// After a send or a receive. Gives the failure that it is to report, if any.
    std::error_code end_transfer(const io_operation& transfer, std::size_t count, std::error_code failure) noexcept;
    /// Makes `bytes` the first that the next receive gives (H1).
    void put_back(std::span<const std::byte> bytes) noexcept;

    void before_close() noexcept override;

    // Of a stream:
    write_gate writes;
    std::shared_ptr<socket_traffic> traffic; ///< Set by a server, before the first transfer.
    std::atomic<bool> finished_writing{false};

    // Of a listener:
    async_mutex one_accept; ///< With several in the system at once, none would find a client that another has kept.
    owned_handle kept_client;
    owned_handle watcher; ///< For a backend that waits for clients through another descriptor.

private:
    void fail_for_good(std::error_code failure) noexcept;

    std::atomic<bool> has_leftovers_{false}; ///< Bytes or a failure are kept. It spares other reads the lock.
    spin_lock leftovers_lock_;
    read_buffer kept_bytes_;
    std::error_code failure_;
    bool has_gap_ = false; ///< Bytes could not be kept.
};

} // namespace millrace::detail
