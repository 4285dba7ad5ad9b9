#pragma once

#include "jobs/access_table.hpp"

#include <millrace/runtime/detail/monitor.hpp>

namespace millrace::detail {

/// What a job knows of its task_group.
class job_group {
public:
    virtual void job_ended(const job_state& job) noexcept = 0;
    /// The job's last touch of the group, which may finish and be freed.
    virtual void drop_hold() noexcept = 0;

    /// With strict_conflicts: joining the group counts as seeing this job end.
    virtual void see_when_joined(const std::shared_ptr<access_node>& job) = 0;

    scope jobs; ///< The parent of each job's scope.
    monitor joiners{"the jobs of a group"};

protected:
    ~job_group() = default;
};

} // namespace millrace::detail
