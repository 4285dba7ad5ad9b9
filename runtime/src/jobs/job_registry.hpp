#pragma once

#include <millrace/runtime/detail/job_state.hpp>

#include <algorithm>
#include <vector>

namespace millrace::detail {

/// An executor's live jobs: what shutdown cancels and waits for, and what a dump walks.
///
/// Each run of ids has one shard, and a worker takes a whole run at once. So spawners do not meet each
/// other, and seldom meet the workers that end their older jobs.
class job_registry {
public:
    static constexpr std::uint64_t ids_in_a_run = 16;

    explicit job_registry(std::size_t workers) : shards_(std::min<std::size_t>(4 * workers, 128)) {}

    /// False once close() has begun.
    [[nodiscard]] bool add(job_state& job) noexcept;
    /// True if this was the last job of a closed registry.
    [[nodiscard]] bool remove(job_state& job) noexcept;

    /// Refuses new jobs and cancels the live ones. True if none is left. Only the first call does anything.
    [[nodiscard]] bool close() noexcept;
    [[nodiscard]] bool closed() const noexcept { return closed_.load(std::memory_order_acquire); }

    [[nodiscard]] std::size_t size() const noexcept;

    /// Calls `visit` with each job, which cannot leave meanwhile.
    template <std::invocable<const job_state&> Visit>
    void for_each(Visit visit) {
        for (shard& each : shards_) {
            const std::lock_guard guard{each.lock};
            for (const job_state* job = each.jobs.front(); job != nullptr; job = job->next) visit(*job);
        }
    }

private:
    struct alignas(cache_line_bytes) shard {
        linked_list<job_state> jobs;
        std::atomic<std::size_t> count{0};
        spin_lock lock;
        bool awaited = false; ///< close() found jobs here, and counts this shard until they have gone.
    };

    shard& shard_of(const job_state& job) noexcept;
    void close(shard& part) noexcept;

    std::vector<shard> shards_;
    atomic<bool> closed_{false};
    atomic<std::size_t> awaited_shards_{1}; ///< The initial count stands for close() itself.
};

} // namespace millrace::detail
