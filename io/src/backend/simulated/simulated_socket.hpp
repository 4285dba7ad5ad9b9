#pragma once

#include "backend/simulated/simulated_stream.hpp"

namespace millrace::detail {

/// A listener, a connection or a datagram socket of a simulation.
class simulated_socket final : public socket_handle {
public:
    simulated_socket(std::shared_ptr<simulated_network> network, const simulator& owner, int address_family,
                     socket_kind kind, std::filesystem::path name) noexcept;

    void start(io_operation& operation);
    void cancel(io_operation& operation) noexcept;

    /// A client has reached this listener.
    void queue_client(std::shared_ptr<simulated_stream> client);

    [[nodiscard]] owned_handle make_client() const override;
    std::error_code bind(const socket_address& address) override;
    std::error_code listen() override { return {}; }
    void set_option(int /*level*/, int /*option*/, int /*value*/) noexcept override {}
    std::error_code own_address(socket_address& into) const noexcept override;
    bool peer_address(socket_address& into) const noexcept override;
    std::error_code shut_down_writing() override { return stream_->finish_writing(); }
    void send_without_waiting(std::span<const std::byte> bytes) override;
    /// No close drops what has been sent here, so all of it counts as delivered.
    [[nodiscard]] delivery_state delivery() const noexcept override { return {}; }
    bool keep_transfers_whole(bool whole) noexcept override { return stream_->keeps_transfers_whole = whole; }
    std::error_code try_send_to(std::span<const std::byte> bytes, const socket_address& to) override;
    std::error_code try_receive_from(std::span<std::byte> into, datagram_facts& facts) override;
    void before_close() noexcept override;

private:
    struct queued_datagram {
        std::string bytes;
        socket_address sender;
    };

    void connect(io_operation& operation);
    void serve_waiter() noexcept;

    std::shared_ptr<simulated_network> network_;
    socket_kind kind_;
    std::optional<socket_address> bound_;
    std::shared_ptr<simulated_stream> stream_;
    std::list<std::shared_ptr<simulated_stream>> clients_;
    std::list<queued_datagram> datagrams_;
    io_operation* waiter_ = nullptr; ///< For a client or a datagram.
};

} // namespace millrace::detail
