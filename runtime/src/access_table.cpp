#include "access_table.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace millrace::detail {
namespace {

// A job's dependencies change once, when it ends. It may belong to any executor.
std::mutex graph_mutex;

/// The jobs that one job depends on, directly or not, found only as far as they are asked for.
class ancestry {
public:
    explicit ancestry(const job_state& job) : unexplored_{&job} {}

    bool contains(const job_state* wanted) {
        while (!known_.contains(wanted) && !unexplored_.empty()) {
            const job_state* job = unexplored_.back();
            unexplored_.pop_back();
            for (const auto& dependency : job->settings.dependencies) {
                if (known_.insert(dependency.get()).second) unexplored_.push_back(dependency.get());
            }
        }
        return known_.contains(wanted);
    }

private:
    std::vector<const job_state*> unexplored_;
    std::unordered_set<const job_state*> known_;
};

std::string describe(const job_state& job, const access_claim& claim) {
    return (job.settings.name.empty() ? "a job" : "job \"" + job.settings.name + "\"") + " (" +
           claim.declared.file_name() + ":" + std::to_string(claim.declared.line()) + ") " +
           (claim.writes ? "writes" : "reads");
}

} // namespace

void access_table::check(const job_state& job, const access_claim& claim) const {
    const auto found = holders_.find(claim.object);
    if (found == holders_.end()) return;
    const std::lock_guard guard{graph_mutex};
    ancestry ancestors{job};
    for (const holder& other : std::views::reverse(found->second)) {
        if (!claim.writes && !other.claim->writes) continue;
        if (!ancestors.contains(other.job)) {
            throw job_conflict{describe(job, claim) + " an object that " + describe(*other.job, *other.claim) +
                               " and has not finished with; spawn the new job after(...) the other"};
        }
        // That writer passed this same check, so it comes after every older holder.
        if (other.claim->writes) return;
    }
}

void access_table::claim(const job_state& job) {
    if (job.settings.claims.empty()) return;
    const std::lock_guard guard{mutex_};
    for (const access_claim& each : job.settings.claims) check(job, each);
    try {
        for (const access_claim& each : job.settings.claims) holders_[each.object].push_back({&job, &each});
    } catch (...) {
        erase(job);
        throw;
    }
}

void access_table::erase(const job_state& job) noexcept {
    for (const access_claim& each : job.settings.claims) {
        const auto found = holders_.find(each.object);
        if (found == holders_.end()) continue;
        std::erase_if(found->second, [&](const holder& other) { return other.job == &job; });
        if (found->second.empty()) holders_.erase(found);
    }
}

void access_table::release(job_state& job) noexcept {
    if (!job.settings.claims.empty()) {
        const std::lock_guard guard{mutex_};
        erase(job);
    }
    if (job.settings.dependencies.empty()) return;
    std::vector<std::shared_ptr<job_state>> dropped; // Outlives the lock: dropping a job runs user code.
    const std::lock_guard guard{graph_mutex};
    dropped.swap(job.settings.dependencies);
}

bool access_table::is_free(const void* object, bool writes) const {
    const std::lock_guard guard{mutex_};
    const auto found = holders_.find(object);
    return found == holders_.end() ||
           (!writes && std::ranges::none_of(found->second, [](const holder& other) { return other.claim->writes; }));
}

} // namespace millrace::detail
