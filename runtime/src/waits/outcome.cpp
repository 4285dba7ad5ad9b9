#include <millrace/runtime/detail/outcome.hpp>

namespace millrace::detail {

void outcome_base::drop_owner() noexcept {
    // The only owner cannot be joined by another, so it need not write the count.
    if (owners_.load(std::memory_order_acquire) == 1 || owners_.fetch_sub(1, std::memory_order_acq_rel) == 1)
        delete this;
}

latch_wait::latch_wait(outcome_base* awaited, const char* action, const std::atomic<std::uint64_t>* holder,
                       on_cancel policy) noexcept
    : external_wait{policy}, latch_listener{}, awaited_{outcome_ptr<outcome_base>::share(awaited)} {
    describe(action, nullptr, holder);
}

latch_wait::latch_wait(latch_wait&& not_started) noexcept
    : external_wait{std::move(static_cast<external_wait&>(not_started))}, latch_listener{},
      awaited_{std::move(not_started.awaited_)} {}

// Another library may destroy a coroutine that is suspended.
latch_wait::~latch_wait() {
    if (foreign_) awaited_->ready.stop_listening(*this);
}

bool latch_wait::await_suspend(std::coroutine_handle<> foreign) noexcept {
    if (!awaited_) return false;
    foreign_ = foreign;
    on_open = [](latch_listener& self) noexcept { static_cast<latch_wait&>(self).foreign_.resume(); };
    return awaited_->ready.listen(*this);
}

void latch_wait::begin() {
    on_open = [](latch_listener& self) noexcept { static_cast<latch_wait&>(self).complete(); };
    if (!awaited_->ready.listen(*this)) complete();
}

void latch_wait::abort() noexcept {
    if (!awaited_->ready.stop_listening(*this)) return;
    withdrawn_ = true;
    complete();
}

void latch_wait::end_wait(bool takes) {
    if (waiting_task_ == nullptr) return;
    settle();
    if (withdrawn_ || (takes && !claim_races(*waiting_task_))) throw cancelled{};
}

} // namespace millrace::detail
