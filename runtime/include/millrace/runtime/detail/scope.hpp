#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/linked_list.hpp>
#include <millrace/runtime/detail/sync.hpp>
#include <millrace/runtime/priority.hpp>

#include <stop_token>

namespace millrace::detail {

class scheduler;

/// Something to call when a scope stops. It runs under that scope's lock, so it may schedule a
/// task but never resume one.
struct stop_hook : list_links<stop_hook> {
    void (*on_stop)(stop_hook&) noexcept;
};

/// What a task inherits from its awaiter: executor, priority and cancellation.
///
/// Scopes form a tree. A scope joins its parent's hook list only when something waits inside it,
/// so a when_all over pure computation takes no lock and allocates nothing.
///
/// C1: once unsubscribe() returns, the hook is not running and will not run.
/// C2: locks are taken from parent to child, and then the lock of whatever is waited for.
class MILLRACE_API scope : private stop_hook {
public:
    scope() noexcept {} // NOLINT(modernize-use-equals-default): the hook stays unset until it is linked
    scope(scheduler& owner, priority level) noexcept : owner_{&owner}, level_{level} {}
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() {
        if (linked_.load(std::memory_order_relaxed)) release();
    }

    void nest_in(scope& parent) noexcept { nest_in(parent, parent.level_); }
    void nest_in(scope& parent, priority level) noexcept {
        parent_ = &parent;
        owner_ = parent.owner_;
        level_ = level;
    }

    /// Cuts the tie to the parent, so that this scope may outlive it.
    void leave_parent() noexcept;

    [[nodiscard]] scheduler& owner() const noexcept { return *owner_; }
    [[nodiscard]] priority level() const noexcept { return level_; }

    [[nodiscard]] bool stop_requested() const noexcept {
        for (const scope* at = this; at != nullptr; at = at->parent_) {
            if (at->stopped_.load(std::memory_order_acquire)) return true;
        }
        return false;
    }

    void request_stop() noexcept;

    /// Calls the hook at once if the scope has stopped. Always pair it with unsubscribe().
    void subscribe(stop_hook& hook) noexcept;
    void unsubscribe(stop_hook& hook) noexcept;

    [[nodiscard]] std::stop_token token();

private:
    void link() noexcept;
    void release() noexcept;

    scheduler* owner_ = nullptr;
    scope* parent_ = nullptr;
    linked_list<stop_hook> hooks_;
    std::stop_source* source_ = nullptr;
    priority level_ = priority::normal;
    atomic<bool> stopped_{false};
    atomic<bool> linked_{false};
    bool hooks_called_ = false;
    spin_lock lock_;
};

} // namespace millrace::detail
