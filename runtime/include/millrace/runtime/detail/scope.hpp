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

/// What a wait does when its task is asked to stop.
enum class on_cancel : std::uint8_t { give_up, keep_waiting };

/// What every task knows of its job.
struct job_identity {
    scheduler* owner = nullptr;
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
    void nest_in(scope& parent, priority level) noexcept { open(&parent, *parent.job_, level); }

    /// The outermost scope of a job, whose parent is that of its group, if any.
    void open(scope* parent, job_identity& job, priority level) noexcept {
        link_.from = parent;
        job_ = &job;
        level_ = level;
    }

    /// Cuts the tie to the parent (C3). Nothing runs in the scope after this, but it may still be stopped.
    MILLRACE_HOT void close() noexcept {
        if (in_use_.load(std::memory_order_relaxed)) [[unlikely]]
            release();
    }

    [[nodiscard]] job_identity& job() const noexcept { return *job_; }
    [[nodiscard]] scheduler& owner() const noexcept { return *job_->owner; }
    [[nodiscard]] priority level() const noexcept { return level_; }

    /// Takes constant time, taken over a task's life, however deep the scope is.
    [[nodiscard]] bool stop_requested() const noexcept;

    void request_stop() noexcept;

    /// Calls the hook at once if the scope has stopped. Always pair it with unsubscribe().
    void subscribe(stop_hook& hook) noexcept;
    void unsubscribe(stop_hook& hook) noexcept;

    [[nodiscard]] std::stop_token token();

private:
    [[nodiscard]] scope* parent() const noexcept { return link_.from; }
    void link_to_parent() noexcept;
    void link_upwards() noexcept;
    bool begin_stop(stop_link* cause) noexcept;
    void release() noexcept;

    stop_link link_; ///< Only `from` is set before it joins the parent's hooks.
    stop_link* stopped_through_;
    job_identity* job_ = nullptr;
    linked_list<stop_hook> hooks_;
    std::stop_source* source_ = nullptr;
    priority level_ = priority::normal;
    atomic<bool> stopped_{false};
    atomic<bool> in_use_{false};    ///< It is linked, or has a stop_source.
    atomic<bool> reachable_{false}; ///< It and all its ancestors are linked, so any stop arrives by itself.
    bool linked_ = false;           ///< Guarded by the parent's lock.
    bool hooks_called_ = false;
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
