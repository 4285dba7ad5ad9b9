#include "jobs/job_registry.hpp"

namespace millrace::detail {

job_registry::shard& job_registry::shard_of(const job_state& job) noexcept {
    return shards_[job.id.load(std::memory_order_relaxed) / ids_in_a_run % shards_.size()];
}

bool job_registry::add(job_state& job) noexcept {
    shard& part = shard_of(job);
    const std::lock_guard guard{part.lock};
    // close() sets the flag before it takes any lock, so either close() finds the job or we see the flag here.
    if (closed()) return false;
    part.jobs.push_back(job);
    part.count.store(part.count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return true;
}

bool job_registry::remove(job_state& job) noexcept {
    shard& part = shard_of(job);
    const std::lock_guard guard{part.lock};
    part.jobs.remove(job);
    part.count.store(part.count.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
    return part.awaited && part.jobs.empty() && awaited_shards_.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

bool job_registry::close() noexcept {
    if (closed_.exchange(true, std::memory_order_acq_rel)) return false;
    for (shard& each : shards_) close(each);
    return awaited_shards_.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

// A cancel takes other locks and runs stop callbacks, so it is made outside the shard's lock. Each job
// moves to the back first, which keeps our place while others leave.
void job_registry::close(shard& part) noexcept {
    for (;;) {
        outcome_ptr<job_state> job;
        {
            const std::lock_guard guard{part.lock};
            job_state* const front = part.jobs.front();
            if (front == nullptr || std::exchange(front->told_to_shut_down_, true)) return;
            if (!std::exchange(part.awaited, true)) awaited_shards_.fetch_add(1, std::memory_order_relaxed);
            part.jobs.remove(*front);
            part.jobs.push_back(*front);
            job = outcome_ptr<job_state>::share(front);
        }
        job->cancel();
    }
}

std::size_t job_registry::size() const noexcept {
    std::size_t total = 0;
    for (const shard& each : shards_) total += each.count.load(std::memory_order_relaxed);
    return total;
}

} // namespace millrace::detail
