#pragma once

#include "net/socket_handle.hpp"

#include <millrace/runtime/job.hpp>

#include <chrono>
#include <list>

namespace millrace::detail {

/// A server's connections, in the order in which they were last seen to be busy. The table's owner must lock it.
class connection_table {
public:
    using clock = std::chrono::steady_clock;

    struct connection {
        job<void> handler;
        std::shared_ptr<const socket_traffic> traffic; ///< Null for a stream that is not Millrace's.
        std::uint64_t transfers_seen = 0;
        clock::time_point seen;
        bool was_waiting = true; ///< When it was last seen. A new client counts as awaited from the start.
    };
    using position = std::list<connection>::iterator;

    [[nodiscard]] std::size_t size() const noexcept { return connections_.size(); }

    position add(std::shared_ptr<const socket_traffic> traffic, clock::time_point now) {
        return connections_.insert(connections_.end(), {{}, std::move(traffic), 0, now});
    }
    void remove(position at) noexcept { connections_.erase(at); }

    /// When the connection at the front was last seen. The table must not be empty.
    [[nodiscard]] clock::time_point oldest_sighting() const noexcept { return connections_.front().seen; }

    /// Returns the handler of a connection that has moved no byte since `since`, and that waited for its client both
    /// then and now. The job is empty if there is no such connection. Each connection that is examined goes to the
    /// back, so a search takes constant time on average.
    job<void> find_idle(clock::time_point since, clock::time_point now) noexcept {
        for (std::size_t left = size(); left != 0 && oldest_sighting() <= since; --left) {
            connection& oldest = connections_.front();
            connections_.splice(connections_.end(), connections_, connections_.begin());
            oldest.seen = now;
            if (!oldest.traffic) continue;
            const std::uint64_t transfers = oldest.traffic->transfers.load(std::memory_order_relaxed);
            const bool has_moved = std::exchange(oldest.transfers_seen, transfers) != transfers;
            const bool is_waiting = oldest.traffic->waits.load(std::memory_order_relaxed) != 0;
            const bool still_waits = std::exchange(oldest.was_waiting, is_waiting) && is_waiting;
            if (still_waits && !has_moved) return oldest.handler;
        }
        return {};
    }

private:
    std::list<connection> connections_;
};

} // namespace millrace::detail
