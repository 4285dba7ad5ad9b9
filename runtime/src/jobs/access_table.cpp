#include "jobs/access_table.hpp"

#include <millrace/detail/printable.hpp>

#include <bitset>

namespace millrace::detail {
namespace {

std::string describe_claim(const std::string& name, const access_claim& claim) {
    return (name.empty() ? "a job" : "job \"" + printable(name) + "\"") + " (" + claim.declared.file_name() + ":" +
           std::to_string(claim.declared.line()) + ") " + (claim.writes ? "writes" : "reads");
}

} // namespace

/// Holds the shards of all a job's objects. They are taken in order, so two jobs cannot deadlock.
class access_table::shard_locks {
public:
    shard_locks(access_table& table, const access_node& job) noexcept : table_{table} {
        for (const held_claim& each : job.claims_) held_.set(shard_index(each.object));
        for (std::size_t index = 0; index != shard_count; ++index) {
            if (held_[index]) table_.shards_[index].lock.lock();
        }
    }
    shard_locks(const shard_locks&) = delete;
    shard_locks& operator=(const shard_locks&) = delete;
    ~shard_locks() {
        for (std::size_t index = 0; index != shard_count; ++index) {
            if (held_[index]) table_.shards_[index].lock.unlock();
        }
    }

private:
    access_table& table_;
    std::bitset<shard_count> held_;
};

access_table::~access_table() {
    if (!strict_) return;
    const std::lock_guard guard{lingering_mutex()};
    while (access_node* node = lingering_.front()) {
        const std::shared_ptr<access_node> last_hold = std::move(node->lingering_);
        node->release();
    }
}

std::size_t access_table::shard_index(const void* object) noexcept {
    // Multiplying by the golden ratio moves every bit of the address into the top bits.
    const std::uint64_t mixed = std::uint64_t{reinterpret_cast<std::uintptr_t>(object)} * 0x9e3779b97f4a7c15U;
    return static_cast<std::size_t>(mixed >> 56U) % shard_count;
}

void access_table::require_after(const held_claim& claim, const held_claim& holder, ancestry& ancestors) {
    if (ancestors.comes_after(holder)) return;
    const bool has_ended = holder.node->ended_.load(std::memory_order_relaxed) && holder.node->strict_;
    throw job_conflict{describe_claim(claim.node->name_, claim) + " an object that " +
                       describe_claim(holder.node->name_, holder) +
                       (has_ended ? ", and nobody has seen that job end" : " and has not finished with") +
                       "; spawn the new job after(...) the other"};
}

// The last writer passed this same check, so it comes after every older holder.
void access_table::check(const held_claim& claim, ancestry& ancestors) {
    const auto& objects = shard_of(claim.object).objects;
    const auto found = objects.find(claim.object);
    if (found == objects.end()) return;
    const held_claim* const writer = found->second.writers.back();
    const held_claim* reader = claim.writes ? found->second.readers.back() : nullptr;
    for (; reader != nullptr && (writer == nullptr || reader->order > writer->order); reader = reader->previous)
        require_after(claim, *reader, ancestors);
    if (writer != nullptr) require_after(claim, *writer, ancestors);
}

void access_table::claim(const std::shared_ptr<access_node>& job, const std::string& name) {
    job->table_ = this;
    job->strict_ = strict_;
    job->name_ = name;
    std::unique_lock strict_guard{lingering_mutex(), std::defer_lock};
    if (strict_) strict_guard.lock();
    const shard_locks guard{*this, *job};
    ancestry ancestors{job};
    for (const held_claim& each : job->claims_) check(each, ancestors);
    try {
        for (held_claim& each : job->claims_) {
            shard& part = shard_of(each.object);
            part.objects[each.object].like(each).push_back(each);
            each.order = ++part.last_order;
        }
    } catch (...) {
        for (held_claim& each : job->claims_) {
            if (each.order != 0) erase(each);
        }
        throw;
    }
    if (!strict_) return;
    job->lingering_ = job;
    lingering_.push_back(*job);
}

void access_table::erase(held_claim& claim) noexcept {
    auto& objects = shard_of(claim.object).objects;
    const auto found = objects.find(claim.object);
    found->second.like(claim).remove(claim);
    if (found->second.readers.empty() && found->second.writers.empty()) objects.erase(found);
}

void access_table::remove(access_node& job) noexcept {
    if (strict_) lingering_.remove(job);
    for (held_claim& each : job.claims_) {
        const std::lock_guard guard{shard_of(each.object).lock};
        erase(each);
    }
}

bool access_table::is_free(const void* object, bool writes) {
    shard& part = shard_of(object);
    for (;;) {
        std::shared_ptr<access_node> ended;
        {
            std::unique_lock strict_guard{lingering_mutex(), std::defer_lock};
            if (strict_) strict_guard.lock();
            const std::lock_guard guard{part.lock};
            const auto found = part.objects.find(object);
            if (found == part.objects.end()) return true;
            const held_claim* holder = found->second.writers.back();
            if (holder == nullptr && writes) holder = found->second.readers.back();
            if (holder == nullptr) return true;
            if (!strict_ || !holder->node->ended_.load(std::memory_order_acquire)) return false;
            ended = holder->node->lingering_;
        }
        access_node::job_seen(ended);
    }
}

} // namespace millrace::detail
