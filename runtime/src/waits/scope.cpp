#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/deadline_scope.hpp>
#include <millrace/runtime/detail/scope.hpp>

#include <memory>
#include <utility>

namespace millrace::detail {

namespace {

/// Looking this many scopes up takes no lock. Farther than that, linking makes the next look short.
constexpr unsigned farthest_look = 16;

} // namespace

bool scope::stop_requested() const noexcept {
    auto* const self = const_cast<scope*>(this); // NOLINT(cppcoreguidelines-pro-type-const-cast): none is a constant
    scope* at = self;
    for (unsigned steps = 0; steps != farthest_look; ++steps, at = at->parent()) {
        if (at->stopped_.load(std::memory_order_acquire)) return true;
        if (at->parent() == nullptr || at->reachable_.load(std::memory_order_acquire)) return false;
        if (at->kind_ == kind::deadline) static_cast<deadline_scope*>(at)->note_poll();
    }
    self->link_upwards();
    return stopped_.load(std::memory_order_acquire);
}

// Linking a scope starts its timer, so there is nothing to start above a scope that is reachable.
void scope::start_deadlines() noexcept {
    scope* at = this;
    for (unsigned steps = 0; steps != farthest_look; ++steps, at = at->parent()) {
        if (at->parent() == nullptr || at->reachable_.load(std::memory_order_acquire)) return;
        if (at->kind_ == kind::deadline) static_cast<deadline_scope*>(at)->start_timer();
    }
    link_upwards();
}

/// Takes the lock and gives true, unless the scope has stopped already.
bool scope::begin_stop(stop_link* cause) noexcept {
    // Tested before the lock, so that a hook may stop its own scope again.
    if (stopped_.exchange(true, std::memory_order_acq_rel)) return false;
    lock_.lock();
    hooks_called_ = true;
    stopped_through_ = cause;
    if (source_ != nullptr) source_->request_stop();
    return true;
}

// A depth-first walk, whose way back is kept in the scopes. It holds the locks of the whole path, and a scope cannot be
// destroyed without the lock of the scope that it is linked to.
void scope::request_stop() noexcept {
    if (!begin_stop(nullptr)) return;
    scope* at = this;
    stop_hook* hook = hooks_.front();
    for (;;) {
        if (hook == nullptr) {
            stop_link* const way_back = at->stopped_through_;
            at->lock_.unlock();
            if (way_back == nullptr) return;
            at = way_back->from;
            hook = way_back->next;
        } else if (hook->on_stop != nullptr) {
            hook->on_stop(*hook);
            hook = hook->next;
        } else if (auto* const link = static_cast<stop_link*>(hook); link->to->begin_stop(link)) {
            at = link->to;
            hook = at->hooks_.front();
        } else {
            hook = hook->next;
        }
    }
}

void scope::subscribe(stop_hook& hook) noexcept {
    link_upwards();
    const std::lock_guard guard{lock_};
    hooks_.push_back(hook);
    if (!hooks_called_) return;
    if (hook.on_stop != nullptr) {
        hook.on_stop(hook);
    } else {
        static_cast<stop_link&>(hook).to->request_stop();
    }
}

void scope::unsubscribe(stop_hook& hook) noexcept {
    const std::lock_guard guard{lock_};
    MILLRACE_ASSERT((hook.previous != nullptr ? hook.previous->next : hooks_.front()) == &hook, "C1");
    hooks_.remove(hook);
}

std::stop_token scope::token() {
    link_upwards();
    const std::lock_guard guard{lock_};
    in_use_.store(true, std::memory_order_relaxed);
    if (source_ == nullptr) source_ = std::make_unique<std::stop_source>().release();
    if (stopped_.load(std::memory_order_acquire)) source_->request_stop();
    return source_->get_token();
}

void scope::link_to_parent() noexcept {
    const std::lock_guard guard{parent()->lock_};
    if (std::exchange(linked_, true)) return;
    in_use_.store(true, std::memory_order_relaxed);
    link_.on_stop = nullptr;
    link_.to = this;
    parent()->hooks_.push_back(link_);
}

// Each scope is linked before its parent's flag is read, so a stop either finds the link or is found.
void scope::link_upwards() noexcept {
    scope* top = this;
    bool stopped = false;
    for (;; top = top->parent()) {
        stopped = top->stopped_.load(std::memory_order_acquire);
        if (stopped || top->parent() == nullptr || top->reachable_.load(std::memory_order_acquire)) break;
        top->link_to_parent();
        if (top->kind_ == kind::deadline) static_cast<deadline_scope*>(top)->start_timer();
    }
    for (scope* at = this; at != top; at = at->parent()) {
        if (stopped) {
            at->request_stop();
        } else {
            at->reachable_.store(true, std::memory_order_release);
        }
    }
}

void scope::release() noexcept {
    if (linked_) parent()->unsubscribe(link_);
    in_use_.store(false, std::memory_order_relaxed);
    std::unique_ptr<std::stop_source> source; // Outlives the lock, which a job's canceller may hold.
    const std::lock_guard guard{lock_};
    MILLRACE_ASSERT(hooks_.empty(), "C3");
    source.reset(std::exchange(source_, nullptr));
}

} // namespace millrace::detail
