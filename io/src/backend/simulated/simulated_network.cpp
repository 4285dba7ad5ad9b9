#include "backend/simulated/simulated_network.hpp"

namespace millrace::detail {

simulated_network::simulated_network(const simulation_options& options) noexcept
    : choices{options.seed}, reset_chance{options.reset_chance},
      latency_{std::chrono::round<std::chrono::nanoseconds>(options.latency)} {}

void simulated_network::send(std::uint16_t port, std::function<void()> arrive) {
    if (is_closed_) return;
    const std::chrono::nanoseconds saved{choices.below(static_cast<std::uint64_t>(latency_.count()) / 2 + 1)};
    under_way_.emplace(time + latency_ - saved, packet{port, std::move(arrive)});
}

instant simulated_network::next_arrival() const noexcept {
    return under_way_.empty() ? no_deadline : under_way_.begin()->first;
}

void simulated_network::deliver_due() {
    while (next_arrival() <= time) {
        packet due = std::move(under_way_.extract(under_way_.begin()).mapped());
        if (const auto cut = held_back_.find(due.port); due.port != 0 && cut != held_back_.end()) {
            cut->second.push_back(std::move(due));
        } else {
            due.arrive();
        }
    }
}

void simulated_network::close() noexcept {
    is_closed_ = true;
    under_way_.clear();
    held_back_.clear();
}

void simulated_network::heal(std::uint16_t port) {
    const auto cut = held_back_.extract(port);
    if (!cut) return;
    for (packet& each : cut.mapped()) send(port, std::move(each.arrive));
}

std::tuple<socket_kind, std::uint16_t, std::string_view>
simulated_network::key_of(socket_kind kind, const socket_address& address) noexcept {
    if (address.family() != AF_UNIX) return {kind, address.port(), {}};
    return {kind, 0, {reinterpret_cast<const char*>(address.get()), static_cast<std::size_t>(address.size)}};
}

bool simulated_network::bind(simulated_socket& socket, socket_kind kind, socket_address& address) {
    if (address.family() != AF_UNIX && address.port() == 0) address.set_port(next_free_port(kind));
    return bound_.emplace(key_of(kind, address), &socket).second;
}

void simulated_network::unbind(socket_kind kind, const socket_address& address) noexcept {
    bound_.erase(bound_.find(key_of(kind, address)));
}

simulated_socket* simulated_network::bound_to(socket_kind kind, const socket_address& address) const noexcept {
    const auto found = bound_.find(key_of(kind, address));
    return found != bound_.end() ? found->second : nullptr;
}

// If every port of the range is in use, this returns one of them anyway, and the bind fails.
std::uint16_t simulated_network::next_free_port(socket_kind kind) noexcept {
    constexpr unsigned first = 49152;
    constexpr unsigned count = 16384;
    for (unsigned tries = 0; tries != count; ++tries) {
        last_port_ = static_cast<std::uint16_t>(first + (last_port_ + 1U) % count);
        if (!bound_.contains(std::tuple{kind, last_port_, std::string_view{}})) break;
    }
    return last_port_;
}

} // namespace millrace::detail
