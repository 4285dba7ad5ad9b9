#include "backend/simulated/simulated_socket.hpp"

namespace millrace::detail {

simulated_socket::simulated_socket(std::shared_ptr<simulated_network> network, const simulator& owner,
                                   int address_family, socket_kind kind, std::filesystem::path name) noexcept
    : socket_handle{address_family, std::move(name)}, network_{std::move(network)}, kind_{kind} {
    simulated_by = &owner;
}

owned_handle simulated_socket::make_client() const {
    return owned_handle{new simulated_socket{network_, *simulated_by, family, kind_, path}};
}

void simulated_socket::start(io_operation& operation) {
    switch (operation.kind) {
    case io_kind::connect: connect(operation); break;
    case io_kind::send:
    case io_kind::receive: stream_->start(operation); break;
    case io_kind::accept:
    case io_kind::wait_readable:
        waiter_ = &operation;
        serve_waiter();
        break;
    default: operation.finish(0); // A datagram always has room.
    }
}

void simulated_socket::cancel(io_operation& operation) noexcept {
    if (stream_) stream_->cancel(operation);
    if (waiter_ == &operation)
        std::exchange(waiter_, nullptr)->finish(0, std::make_error_code(std::errc::operation_canceled));
}

void simulated_socket::connect(io_operation& operation) {
    const socket_address server{operation.data, operation.size};
    const bool has_port = family != AF_UNIX;
    stream_ = std::make_shared<simulated_stream>(network_, has_port ? server.port() : std::uint16_t{0});
    stream_->peer_address = stream_->own_address = server;
    if (has_port) stream_->own_address.set_port(network_->next_free_port(kind_));
    stream_->connect(operation);
}

void simulated_socket::queue_client(std::shared_ptr<simulated_stream> client) {
    clients_.push_back(std::move(client));
    serve_waiter();
}

void simulated_socket::serve_waiter() noexcept {
    if (waiter_ == nullptr || (clients_.empty() && datagrams_.empty())) return;
    if (waiter_->kind == io_kind::accept) {
        static_cast<simulated_socket*>(static_cast<io_handle*>(waiter_->data))->stream_ = std::move(clients_.front());
        clients_.pop_front();
    }
    std::exchange(waiter_, nullptr)->finish(0);
}

std::error_code simulated_socket::bind(const socket_address& address) {
    socket_address wanted = address;
    if (!network_->bind(*this, kind_, wanted)) return std::make_error_code(std::errc::address_in_use);
    bound_ = wanted;
    return {};
}

std::error_code simulated_socket::own_address(socket_address& into) const noexcept {
    into = bound_ ? *bound_ : stream_->own_address;
    return {};
}

bool simulated_socket::peer_address(socket_address& into) const noexcept {
    into = stream_->peer_address;
    return true;
}

void simulated_socket::send_without_waiting(std::span<const std::byte> bytes) {
    while (!bytes.empty()) bytes = bytes.subspan(stream_->send(bytes));
}

// Each datagram has a delay of its own, so they may overtake each other.
std::error_code simulated_socket::try_send_to(std::span<const std::byte> bytes, const socket_address& to) {
    constexpr std::size_t header_bytes = 28;
    if (bytes.size() > most_datagram_bytes - header_bytes) return std::make_error_code(std::errc::message_size);
    if (network_->choices.happens(network_->reset_chance)) return {};
    queued_datagram sent{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}, to};
    const socket_address own = bound_.value_or(to);
    sent.sender.set_port(own.port()); // On the one machine, the sender has the address that it sends to.
    if (network_->is_cut_off(to.port()) || network_->is_cut_off(own.port())) return {};
    network_->send(0, [network = network_.get(), to, sent = std::move(sent)] {
        constexpr std::size_t most_queued = 1024;
        simulated_socket* const receiver = network->bound_to(socket_kind::datagram, to);
        if (receiver == nullptr || receiver->datagrams_.size() == most_queued) return;
        receiver->datagrams_.push_back(sent);
        receiver->serve_waiter();
    });
    return {};
}

std::error_code simulated_socket::try_receive_from(std::span<std::byte> into, datagram_facts& facts) {
    if (datagrams_.empty()) return std::make_error_code(std::errc::operation_would_block);
    const queued_datagram& oldest = datagrams_.front();
    facts = {std::min(into.size(), oldest.bytes.size()), oldest.sender, oldest.bytes.size() > into.size()};
    std::ranges::copy(std::as_bytes(std::span{oldest.bytes}).first(facts.size), into.begin());
    datagrams_.pop_front();
    return {};
}

void simulated_socket::before_close() noexcept {
    if (bound_) network_->unbind(kind_, *bound_);
    try {
        if (stream_) stream_->close(!finished_writing.load(std::memory_order_relaxed));
        for (const std::shared_ptr<simulated_stream>& unserved : clients_) unserved->close(true);
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): to the peer, this end has then vanished
    }
}

} // namespace millrace::detail
