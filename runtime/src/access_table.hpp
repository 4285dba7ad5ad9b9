#pragma once

#include <millrace/runtime/detail/job_state.hpp>

#include <mutex>
#include <unordered_map>
#include <vector>

namespace millrace::detail {

/// Which live jobs read and write which objects.
class access_table {
public:
    /// Records the job's claims, or throws job_conflict and records none.
    void claim(const job_state& job);

    /// Drops the job's claims, and its hold on its dependencies.
    void release(job_state& job) noexcept;

    /// Whether no live job stands in the way of a thread that reads, or writes, `object`.
    [[nodiscard]] bool is_free(const void* object, bool writes) const;

private:
    struct holder {
        const job_state* job;
        const access_claim* claim;
    };

    void check(const job_state& job, const access_claim& claim) const;
    void erase(const job_state& job) noexcept;

    mutable std::mutex mutex_;
    std::unordered_map<const void*, std::vector<holder>> holders_; ///< Oldest first.
};

} // namespace millrace::detail
