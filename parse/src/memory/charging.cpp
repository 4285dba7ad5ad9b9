#include "memory/charging.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

constinit thread_local charging* innermost_charging = nullptr;

} // namespace

// None of these functions is inlined, since a coroutine may keep a thread_local's address across a suspension.

[[gnu::noinline]] charging::charging() noexcept : outer_{std::exchange(innermost_charging, this)} {}

charging::charging(const std::shared_ptr<memory_account>& account, std::size_t limit_bytes) noexcept : charging{} {
    account_ = &account;
    limit_bytes_ = limit_bytes;
}

[[gnu::noinline]] charging::~charging() { innermost_charging = outer_; }

[[gnu::noinline]] memory_charge charging::take(std::size_t bytes) {
    charging* const step = innermost_charging;
    if (step == nullptr || step->account_ == nullptr) return {};
    if (step->limit_bytes_ != no_limit) {
        if (bytes > step->limit_bytes_ - step->taken_bytes_) throw memory_refused{false};
        if ((*step->account_)->must_give_up()) throw memory_refused{true};
    }
    step->taken_bytes_ += bytes;
    return {*step->account_, bytes};
}

[[gnu::noinline]] void charging::give_back(std::size_t bytes) noexcept {
    if (charging* const step = innermost_charging) step->taken_bytes_ -= std::min(bytes, step->taken_bytes_);
}

} // namespace millrace::detail
