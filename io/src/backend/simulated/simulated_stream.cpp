#include "backend/simulated/simulated_stream.hpp"

#include "backend/simulated/simulated_socket.hpp"

#include <millrace/detail/assert.hpp>

namespace millrace::detail {
namespace {

void fail_waiting(io_operation*& waiting, std::errc cause) noexcept {
    if (waiting != nullptr) std::exchange(waiting, nullptr)->finish(0, std::make_error_code(cause));
}

} // namespace

void simulated_stream::connect(io_operation& operation) {
    peer_ = std::make_shared<simulated_stream>(network_, server_port_);
    peer_->peer_ = shared_from_this();
    peer_->own_address = peer_address;
    peer_->peer_address = own_address;
    post_to_peer(packet_kind::connect);
    connecting_ = &operation;
}

void simulated_stream::start(io_operation& transfer) {
    io_operation*& slot = transfer.kind == io_kind::receive ? receiving_ : sending_;
    if (slot != nullptr) throw usage_error{"two reads of one socket were started at once; await the first one first"};
    slot = &transfer;
    go_on();
}

void simulated_stream::cancel(io_operation& operation) noexcept {
    for (io_operation** waiting : {&connecting_, &receiving_, &sending_}) {
        if (*waiting == &operation) fail_waiting(*waiting, std::errc::operation_canceled);
    }
}

std::size_t simulated_stream::send(std::span<const std::byte> bytes) {
    if (!keeps_transfers_whole) bytes = bytes.first(network_->choices.portion_of(bytes.size()));
    if (!is_doomed_ && network_->choices.happens(network_->reset_chance)) {
        post_to_peer(packet_kind::reset);
        post({packet_kind::reset, {}});
    }
    post_to_peer(packet_kind::data, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    return bytes.size();
}

std::error_code simulated_stream::finish_writing() {
    if (is_reset_) return std::make_error_code(std::errc::not_connected);
    if (!std::exchange(has_finished_, true)) post_to_peer(packet_kind::finish);
    return {};
}

void simulated_stream::close(bool resets_if_unread) {
    is_closed_ = true;
    if (resets_if_unread && !unread_.held().empty()) {
        post_to_peer(packet_kind::reset);
    } else if (!has_finished_) {
        post_to_peer(packet_kind::finish);
    }
    former_peer_ = std::exchange(peer_, nullptr);
}

void simulated_stream::post_to_peer(packet_kind kind, std::string bytes) {
    if (const std::shared_ptr<simulated_stream> peer = peer_ ? peer_ : former_peer_.lock())
        peer->post({kind, std::move(bytes)});
}

void simulated_stream::post(packet sent) {
    if (is_doomed_) return;
    is_doomed_ = sent.kind == packet_kind::reset;
    window_used_ += sent.bytes.size();
    incoming_.push_back(std::move(sent));
    network_->send(server_port_, [self = shared_from_this()] { self->arrive(); });
}

void simulated_stream::arrive() {
    MILLRACE_ASSERT(!incoming_.empty(), "Z2");
    const packet oldest = std::move(incoming_.front());
    incoming_.pop_front();
    switch (oldest.kind) {
    case packet_kind::connect: reach_listener(); break;
    case packet_kind::accepted:
        if (connecting_ != nullptr) std::exchange(connecting_, nullptr)->finish(0);
        break;
    case packet_kind::refused: fail_waiting(connecting_, std::errc::connection_refused); break;
    case packet_kind::data:
        if (is_closed_) {
            post_to_peer(packet_kind::reset);
        } else {
            unread_.append(std::as_bytes(std::span{oldest.bytes}));
        }
        break;
    case packet_kind::finish: peer_has_finished_ = true; break;
    case packet_kind::reset: is_reset_ = true; break;
    }
    go_on();
}

void simulated_stream::reach_listener() {
    simulated_socket* const listener = network_->bound_to(socket_kind::stream, own_address);
    post_to_peer(listener != nullptr ? packet_kind::accepted : packet_kind::refused);
    if (listener != nullptr) listener->queue_client(shared_from_this());
}

void simulated_stream::go_on() {
    if (receiving_ != nullptr) try_to_receive();
    if (sending_ != nullptr) try_to_send();
}

// What arrived before a reset can still be read, as on Linux.
void simulated_stream::try_to_receive() {
    const std::size_t most = std::min(receiving_->size, unread_.held().size());
    if (most == 0 && receiving_->size != 0 && !peer_has_finished_) {
        if (is_reset_) fail_waiting(receiving_, std::errc::connection_reset);
        return;
    }
    const std::size_t count = keeps_transfers_whole ? most : network_->choices.portion_of(most);
    window_used_ -= unread_.give({static_cast<std::byte*>(receiving_->data), count});
    std::exchange(receiving_, nullptr)->finish(count);
    if (peer_->sending_ != nullptr) peer_->try_to_send();
}

void simulated_stream::try_to_send() {
    if (is_reset_ || has_finished_) {
        fail_waiting(sending_,
                     has_finished_ || peer_has_finished_ ? std::errc::broken_pipe : std::errc::connection_reset);
        return;
    }
    if (peer_->window_used_ >= window_bytes) return;
    const std::size_t room = window_bytes - peer_->window_used_;
    const std::size_t count = send({static_cast<const std::byte*>(sending_->data), std::min(sending_->size, room)});
    std::exchange(sending_, nullptr)->finish(count);
}

} // namespace millrace::detail
