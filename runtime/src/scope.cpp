#include <millrace/runtime/detail/scope.hpp>

#include <memory>

namespace millrace::detail {

void scope::request_stop() noexcept {
    // Tested before the lock, so that a hook may stop its own scope again.
    if (stopped_.exchange(true, std::memory_order_acq_rel)) return;
    const std::lock_guard guard{lock_};
    hooks_called_ = true;
    if (source_ != nullptr) source_->request_stop();
    for (stop_hook* hook = hooks_.front(); hook != nullptr; hook = hook->next) hook->on_stop(*hook);
}

void scope::subscribe(stop_hook& hook) noexcept {
    link();
    const std::lock_guard guard{lock_};
    hooks_.push_back(hook);
    if (hooks_called_) hook.on_stop(hook);
}

void scope::unsubscribe(stop_hook& hook) noexcept {
    const std::lock_guard guard{lock_};
    hooks_.remove(hook);
}

std::stop_token scope::token() {
    link();
    const bool stopped = stop_requested();
    const std::lock_guard guard{lock_};
    if (source_ == nullptr) source_ = std::make_unique<std::stop_source>().release();
    if (stopped || hooks_called_) source_->request_stop();
    return source_->get_token();
}

// A sibling that loses the race to link goes on at once: the winner passes on any stop it finds.
void scope::link() noexcept {
    if (linked_.load(std::memory_order_relaxed) || linked_.exchange(true, std::memory_order_relaxed)) return;
    if (parent_ == nullptr) return;
    on_stop = [](stop_hook& self) noexcept { static_cast<scope&>(self).request_stop(); };
    parent_->subscribe(*this);
}

void scope::leave_parent() noexcept {
    if (parent_ != nullptr && linked_.load(std::memory_order_relaxed)) parent_->unsubscribe(*this);
    parent_ = nullptr;
}

void scope::release() noexcept {
    leave_parent();
    delete source_;
}

} // namespace millrace::detail
