#include "diagnostics/dump.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// The positions of the jobs that one job waits for. A job that can still run waits for none: whatever
/// it holds, it may yet let go.
std::vector<std::size_t> awaited_jobs(const std::vector<task_report>& reports, const task_report& job) {
    std::vector<std::size_t> positions;
    if (job.state != task_state::waiting) return positions;
    // One branch may well wait for a lock that another branch of the same job holds while it reads or sleeps.
    const bool has_other_waits = std::ranges::any_of(
        job.awaits, [](const await_report& each) { return !each.waits_for.empty() && each.waits_for_jobs.empty(); });
    for (const await_report& leaf : job.awaits) {
        for (const std::uint64_t id : leaf.waits_for_jobs) {
            const task_report* const other = find_report(reports, id);
            if (other != nullptr && (other != &job || !has_other_waits))
                positions.push_back(static_cast<std::size_t>(other - reports.data()));
        }
    }
    return positions;
}

struct path_step {
    std::size_t job;
    std::vector<std::size_t> untried;
};

/// The last job of `path` waits for `start`, which is on the path.
void mark_cycle(std::vector<task_report>& reports, const std::vector<path_step>& path, std::size_t start) {
    std::size_t next = start;
    for (auto step = path.rbegin(); reports[step->job].next_in_cycle == 0; ++step) {
        reports[step->job].next_in_cycle = reports[next].id;
        if (step->job == start) return;
        next = step->job;
    }
}

} // namespace

// A depth-first search, with a stack of its own since a chain of jobs may be of any length.
void mark_cycles(std::vector<task_report>& reports) {
    enum class mark : std::uint8_t { unseen, on_path, finished };
    std::vector<mark> marks(reports.size(), mark::unseen);
    std::vector<path_step> path;
    const auto enter = [&](std::size_t job) {
        marks[job] = mark::on_path;
        path.push_back({job, awaited_jobs(reports, reports[job])});
    };
    for (std::size_t root = 0; root != reports.size(); ++root) {
        if (marks[root] == mark::unseen) enter(root);
        while (!path.empty()) {
            std::vector<std::size_t>& untried = path.back().untried;
            if (untried.empty()) {
                marks[path.back().job] = mark::finished;
                path.pop_back();
                continue;
            }
            const std::size_t next = untried.back();
            untried.pop_back();
            if (marks[next] == mark::on_path) mark_cycle(reports, path, next);
            if (marks[next] == mark::unseen) enter(next);
        }
    }
}

} // namespace millrace::detail
