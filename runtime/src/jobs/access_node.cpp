#include "jobs/access_table.hpp"

#include <algorithm>

namespace millrace::detail {

mutex& lingering_mutex() noexcept {
    static mutex shared;
    return shared;
}

void access_node::come_after_same_as(const access_node& other) {
    const std::lock_guard guard{other.earlier_lock_};
    earlier_.insert(earlier_.end(), other.earlier_.begin(), other.earlier_.end());
}

std::vector<std::shared_ptr<access_node>> access_node::release() noexcept {
    table_->remove(*this);
    const std::lock_guard guard{earlier_lock_};
    return std::exchange(earlier_, {});
}

void access_node::job_ended() noexcept {
    ended_.store(true, std::memory_order_release);
    if (!strict_) release();
}

void access_node::withdraw() noexcept {
    std::unique_lock guard{lingering_mutex(), std::defer_lock};
    if (strict_) guard.lock();
    release();
    lingering_ = nullptr;
}

// The nodes still to release are chained through themselves, so this needs neither stack nor memory.
void access_node::job_seen(const std::shared_ptr<access_node>& node) noexcept {
    if (!node->strict_) return;
    const std::lock_guard guard{lingering_mutex()};
    std::shared_ptr<access_node> pending = std::move(node->lingering_);
    while (pending) {
        const std::shared_ptr<access_node> seen = std::exchange(pending, std::move(pending->next_seen_));
        for (const std::shared_ptr<access_node>& earlier : seen->release()) {
            if (earlier->lingering_) earlier->next_seen_ = std::exchange(pending, std::move(earlier->lingering_));
        }
    }
}

// A later claim of the same object has passed this same test, which spares the walk to the writer itself.
bool ancestry::follows_writer(const access_node& node, const held_claim& holder) noexcept {
    const auto is_later = [&](const held_claim& own) {
        return own.object == holder.object && own.order > holder.order;
    };
    return holder.writes && node.table_ == holder.node->table_ && std::ranges::any_of(node.claims_, is_later);
}

bool ancestry::comes_after(const held_claim& holder) {
    if (!std::exchange(begun_, true)) unexplored_.push_back(job_.get());
    const std::shared_ptr<const access_node> wanted{std::shared_ptr<void>{}, holder.node}; // A key; it owns nothing.
    bool found = known_.contains(wanted);
    while (!found && !unexplored_.empty()) {
        const access_node& node = *unexplored_.back();
        unexplored_.pop_back();
        const std::lock_guard guard{node.earlier_lock_};
        for (const std::shared_ptr<access_node>& earlier : node.earlier_) {
            if (!known_.insert(earlier).second) continue;
            unexplored_.push_back(earlier.get());
            found = found || earlier.get() == holder.node || follows_writer(*earlier, holder);
        }
    }
    return found;
}

} // namespace millrace::detail
