#pragma once

#include <millrace/detail/compiler.hpp>
#include <millrace/export.hpp>
#include <millrace/runtime/detail/linked_list.hpp>
#include <millrace/runtime/detail/sync.hpp>
#include <millrace/runtime/priority.hpp>

#include <cstdint>
#include <stop_token>

namespace millrace::detail {

class scheduler;
class scope;
struct job_identity;
struct local_values;
struct promise_base;

/// What a wait does when its task is asked to stop.
enum class on_cancel : std::uint8_t { give_up, keep_waiting };

/// What a wait does when it succeeds. The two kinds differ only for a shielded wait that loses a when_any. A wait that
/// gives, such as a write, is still carried out. A wait that takes leaves its value in place, since the value would
/// otherwise be dropped.
enum class wait_effect : std::uint8_t { takes, gives };

/// What every task knows of where it comes from. Scopes share it, so that a fork copies only a pointer.
struct lineage {
    scheduler* owner = nullptr;
    job_identity* job = nullptr;
    const local_values* values = nullptr; ///< Those of task_local, or null.
};

struct job_identity : lineage {
    job_identity() noexcept { job = this; }

    std::atomic<std::uint64_t> id{0}; ///< Unique in the process. Atomic only so that it can be a wait_note's holder.
};

/// Something to call when a scope stops. It runs under that scope's lock, so it may schedule a
/// task but never resume one.
struct stop_hook : list_links<stop_hook> {
    void (*on_stop)(stop_hook&) noexcept; ///< Null in a stop_link.
};

/// A hook that stops another scope. It is data and not a call, so that a stop can go down a chain of
/// any length without using the stack.
struct stop_link : stop_hook {
    scope* from;
    scope* to;
};

/// What a task inherits from its awaiter: job, priority and cancellation.
///
/// Scopes form a tree. A scope joins its parent's hook list only when something waits inside it,
/// so a when_all over pure computation takes no lock and allocates nothing.
///
/// C1: once unsubscribe() returns, the hook is not running and will not run.
/// C2: locks are taken from parent to child, and then the lock of whatever is waited for.
/// C3: a scope leaves its parent when the await that made it ends, however long the awaiter lives on.
class MILLRACE_API scope {
public:
    scope() noexcept { link_.from = nullptr; }
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() { close(); }

    void nest_in(scope& parent) noexcept { nest_in(parent, parent.level_); }
    void nest_in(scope& parent, priority level) noexcept { open(&parent, *parent.lineage_, level); }

    /// As nest_in(), but no stop of `outer` reaches this scope.
    void nest_apart_from(scope& outer) noexcept { open(nullptr, *outer.lineage_, outer.level_); }

    /// The outermost scope of a job, whose parent is the scope of the job's group, if there is a group.
    void open(scope* parent, const lineage& from, priority level) noexcept {
        link_.from = parent;
        lineage_ = &from;
        level_ = level;
    }

    /// Notes that `task` has moved into this scope for one await only, as it does for a timeout.
    void wrap_wait_of(const promise_base& task) noexcept {
        wrapped_ = &task;
        if (kind_ == kind::plain) kind_ = kind::wrapping;
    }
    [[nodiscard]] bool wraps_wait_of(const promise_base& task) const noexcept {
        return kind_ != kind::plain && wrapped_ == &task;
    }
    /// Call this on the scope that `task` is in. Returns whether the task has put a shield round its present wait.
    [[nodiscard]] bool shields_wait_of(const promise_base& task) const noexcept {
        const scope* own = this;
        while (own != nullptr && own->wraps_wait_of(task)) own = own->parent();
        return own == nullptr;
    }
    /// Call this on the scope that `task` is in. Returns whether the task itself is cancelled, and not only its present
    /// wait.
    [[nodiscard]] bool stops_all_of(const promise_base& task) const noexcept {
        const scope* own = this;
        while (own->wraps_wait_of(task) && own->parent() != nullptr) own = own->parent();
        return own->stop_requested();
    }

    /// Cuts the tie to the parent (C3). Nothing runs in the scope after this, but it may still be stopped.
    MILLRACE_HOT void close() noexcept {
        if (in_use_.load(std::memory_order_relaxed)) [[unlikely]]
            release();
    }

    [[nodiscard]] job_identity& job() const noexcept { return *lineage_->job; }
    [[nodiscard]] scheduler& owner() const noexcept { return *lineage_->owner; }
    [[nodiscard]] const lineage& inherited() const noexcept { return *lineage_; }
    [[nodiscard]] priority level() const noexcept { return level_; }

    /// Takes amortised constant time over a task's life, however deep the scope is.
    [[nodiscard]] bool stop_requested() const noexcept;

    void request_stop() noexcept;

    /// Calls the hook at once if the scope has stopped. Always pair it with unsubscribe().
    void subscribe(stop_hook& hook) noexcept;
    void unsubscribe(stop_hook& hook) noexcept;

    [[nodiscard]] std::stop_token token();

    /// Starts the timers of the timeouts that this scope is in. A task that suspends without subscribing calls it.
    void start_deadlines() noexcept;

protected:
    struct with_deadline {};
    /// For a deadline_scope.
    explicit scope(with_deadline /*tag*/) noexcept : kind_{kind::deadline} { link_.from = nullptr; }

private:
    enum class kind : std::uint8_t { plain, wrapping, deadline };

    [[nodiscard]] scope* parent() const noexcept { return link_.from; }
    void link_to_parent() noexcept;
    void link_upwards() noexcept;
    bool begin_stop(stop_link* cause) noexcept;
    void release() noexcept;

    stop_link link_; ///< Only `from` is set before it joins the parent's hooks.
    stop_link* stopped_through_;
    const promise_base* wrapped_; ///< Unset in a plain scope.
    const lineage* lineage_ = nullptr;
    linked_list<stop_hook> hooks_;
    std::stop_source* source_ = nullptr;
    priority level_ = priority::normal;
    atomic<bool> stopped_{false};
    atomic<bool> in_use_{false};    ///< The scope is linked, or has a stop_source.
    atomic<bool> reachable_{false}; ///< The scope and all its ancestors are linked, so any stop reaches it.
    bool linked_ = false;           ///< Guarded by the parent's lock.
    bool hooks_called_ = false;
    kind kind_ = kind::plain;
    spin_lock lock_;
};

/// While it lives, a stop of `from` also stops `to`.
class stop_forwarding {
public:
    stop_forwarding(scope& from, scope& to) noexcept : link_{{}, &from, &to} { from.subscribe(link_); }
    stop_forwarding(const stop_forwarding&) = delete;
    stop_forwarding& operator=(const stop_forwarding&) = delete;
    ~stop_forwarding() { link_.from->unsubscribe(link_); }

private:
    stop_link link_;
};

} // namespace millrace::detail
