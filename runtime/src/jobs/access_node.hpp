#pragma once

#include <millrace/runtime/detail/job_state.hpp>

#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

namespace millrace::detail {

class access_node;
class access_table;

/// A claim, as it stands in the table.
struct held_claim : access_claim, list_links<held_claim> {
    access_node* node = nullptr;
    std::uint64_t order = 0; ///< Later claims of an object have greater numbers.
};

/// A job's claims, and the jobs that it comes after. The node is separate from the job so that it can outlive the job's
/// value and handles.
class access_node : public list_links<access_node> {
public:
    access_node() noexcept : list_links{} {}

    // Before the job starts.
    void add_claim(const access_claim& claim) { claims_.push_back({claim, {}, this}); }
    void come_after(std::shared_ptr<access_node> earlier) { earlier_.push_back(std::move(earlier)); }
    void come_after_same_as(const access_node& other);

    /// Drops the claims or, with strict_conflicts, lets them linger until job_seen().
    void job_ended() noexcept;
    /// Drops the lingering claims of an ended job, and of all that it came after.
    static void job_seen(const std::shared_ptr<access_node>& node) noexcept;
    /// For a job that was claimed, and then not started after all.
    void withdraw() noexcept;

private:
    friend access_table;
    friend class ancestry;

    /// Leaves the table, and gives the nodes that this one came after.
    std::vector<std::shared_ptr<access_node>> release() noexcept;

    std::string name_;
    std::vector<held_claim> claims_;
    mutable spin_lock earlier_lock_;
    std::vector<std::shared_ptr<access_node>> earlier_;
    access_table* table_ = nullptr;
    bool strict_ = false;
    std::atomic<bool> ended_{false};

    // With strict_conflicts, guarded by lingering_mutex().
    std::shared_ptr<access_node> lingering_; ///< The node owns itself while it is in its table.
    std::shared_ptr<access_node> next_seen_;
};

/// Seeing a job end can reach into any executor's table, so strict executors share this one lock.
mutex& lingering_mutex() noexcept;

/// The jobs that one job comes after, directly or not, found only as far as they are asked for.
class ancestry {
public:
    explicit ancestry(const std::shared_ptr<access_node>& job) noexcept : job_{job} {}

    bool comes_after(const held_claim& holder);

private:
    static bool follows_writer(const access_node& node, const held_claim& holder) noexcept;

    const std::shared_ptr<access_node>& job_;
    std::vector<const access_node*> unexplored_;
    std::unordered_set<std::shared_ptr<const access_node>> known_;
    bool begun_ = false;
};

} // namespace millrace::detail
