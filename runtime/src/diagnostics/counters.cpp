#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/tally.hpp>

namespace millrace {
namespace {

std::atomic<std::ptrdiff_t> process_pooled_bytes{0};

std::uint64_t io_total(detail::scheduler& owner, detail::io_tally what) noexcept {
    std::uint64_t total = 0;
    for (std::size_t index = 0; index < owner.worker_count(); ++index)
        total += owner.worker_at(index).io_tallies[static_cast<std::size_t>(what)].value();
    return total;
}

} // namespace

void detail::tally_pooled(std::ptrdiff_t bytes) noexcept {
    process_pooled_bytes.fetch_add(bytes, std::memory_order_relaxed);
}

executor_counters executor::counters() const noexcept {
    detail::scheduler& owner = *scheduler_;
    executor_counters total;
    for (std::size_t index = 0; index < owner.worker_count(); ++index) {
        detail::worker& each = owner.worker_at(index);
        total.jobs_run += each.turns.value();
        total.steals += each.steals.value();
        total.parks += each.parks.value();
        total.busy_time += each.busy.total();
        total.queued_normal += each.queued(priority::normal);
        total.queued_background += each.queued(priority::background);
        total.pooled_bytes += each.blocks.held_bytes();
    }
    total.live_jobs = owner.jobs().size();
    total.queued_normal += owner.injected(priority::normal).size();
    total.queued_background += owner.injected(priority::background).size();
    total.queued_blocking = owner.blocking().queued();
    total.charged_bytes = owner.memory()->used_bytes();
    total.bytes_read = io_total(owner, detail::io_tally::bytes_read);
    total.bytes_written = io_total(owner, detail::io_tally::bytes_written);

    // An operation may start and end while we add up, and on different workers.
    const std::uint64_t ended = io_total(owner, detail::io_tally::ended);
    total.operations_in_flight = std::max(io_total(owner, detail::io_tally::started), ended) - ended;

    const std::ptrdiff_t shared_pools = process_pooled_bytes.load(std::memory_order_relaxed);
    total.pooled_bytes +=
        owner.spare_frames().held_bytes() + static_cast<std::size_t>(std::max<std::ptrdiff_t>(shared_pools, 0));
    return total;
}

} // namespace millrace
