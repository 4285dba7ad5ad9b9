#pragma once

#include "jobs/access_table.hpp"

#include <millrace/runtime/detail/job_state.hpp>

#include <optional>
#include <string>
#include <vector>

namespace millrace::detail {

/// One job that another must wait for.
struct job_dependency : latch_listener {
    outcome_ptr<job_state> earlier; ///< Dropped when the later job ends.
    job_state* later = nullptr;
};

/// What the options of spawn add up to.
struct job_plan {
    struct canceller {
        job_state* job;
        void operator()() const noexcept { job->cancel(); }
    };

    std::string name;
    std::vector<job_dependency> dependencies;
    std::int64_t waiting_since_ns = 0;     ///< When the wait for the dependencies began, on the steady clock.
    std::shared_ptr<access_node> accesses; ///< Set if it has claims or dependencies.
    std::optional<stop_callback<canceller>> on_stop;
};

} // namespace millrace::detail
