#include "memory/page_choice.hpp"

#include "memory/mapped_memory.hpp"

namespace millrace::detail {
namespace {

constexpr page_kind other_than(page_kind kind) noexcept {
    return kind == page_kind::small ? page_kind::huge : page_kind::small;
}

} // namespace

page_kind page_choice::cheaper() const noexcept {
    return costs_[1].load(std::memory_order_relaxed) < costs_[0].load(std::memory_order_relaxed) ? page_kind::huge
                                                                                                 : page_kind::small;
}

page_kind page_choice::next() noexcept {
    if (until_trial_.load(std::memory_order_relaxed) > 0) return cheaper();
    // The worker that gets the trial postpones the next trial, so that the other workers do not run one too.
    const bool is_first = until_trial_.exchange(before_first_trial.count(), std::memory_order_relaxed) <= 0;
    return is_first ? other_than(cheaper()) : cheaper();
}

void page_choice::record(page_kind kind, std::size_t bytes, duration taken) noexcept {
    const page_kind before = cheaper();
    const std::int64_t cost =
        taken.count() * static_cast<std::int64_t>(huge_page_bytes) / static_cast<std::int64_t>(bytes);
    // One slow step among many must not change the kind. The result of a trial replaces the stale cost.
    const std::int64_t known = cost_of(kind).load(std::memory_order_relaxed);
    cost_of(kind).store(kind == before ? known + (cost - known) / 4 : cost, std::memory_order_relaxed);

    const page_kind after = cheaper();
    if (kind == before && kind == after) {
        until_trial_.fetch_sub(taken.count(), std::memory_order_relaxed);
    } else {
        until_trial_.store(patience * cost_of(other_than(after)).load(std::memory_order_relaxed),
                           std::memory_order_relaxed);
    }
}

} // namespace millrace::detail
