#pragma once

#include <millrace/export.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace millrace {

/// One end of a TCP connection, or the sender or receiver of a datagram.
struct MILLRACE_API endpoint {
    endpoint() noexcept {} // NOLINT(modernize-use-equals-default): g++ 12 miscompiles aggregates that own memory
    endpoint(std::string host, std::uint16_t number) noexcept : address{std::move(host)}, port{number} {}

    /// "192.0.2.1:80" or "[::1]:80".
    [[nodiscard]] std::string to_string() const;
    bool operator==(const endpoint&) const = default;

    std::string address;
    std::uint16_t port = 0;
};

} // namespace millrace
