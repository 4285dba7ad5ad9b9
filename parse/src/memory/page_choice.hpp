#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace millrace::detail {

enum class page_kind : std::uint8_t { small, huge };

/// Chooses between small and huge pages by what they have lately cost.
///
/// A huge page usually costs a seventh of the small pages that it replaces. But a virtual machine may give its free
/// huge pages back to its host, and then a huge page costs eight times as much as the small pages, which come from
/// fragments that the host has not taken. Which case holds can change within a second, and only a trial shows it.
///
/// The cheaper kind is used. The other kind gets one trial whenever the cheaper kind has taken `patience` times the
/// expected time of that trial. So trials add at most a sixteenth to the cost.
///
/// Any thread may call the members. An update that is lost in a race only delays a change of kind.
class page_choice {
public:
    using duration = std::chrono::nanoseconds;

    [[nodiscard]] page_kind next() noexcept;

    /// Notes that `bytes` fresh bytes of this kind took the time `taken` to become resident.
    void record(page_kind kind, std::size_t bytes, duration taken) noexcept;

private:
    static constexpr std::int64_t patience = 16;
    static constexpr std::int64_t untried = duration::max().count();
    /// This is about the cost of the worst trial. A table that loads in less time does not risk a trial.
    static constexpr duration before_first_trial = std::chrono::milliseconds{4};

    [[nodiscard]] page_kind cheaper() const noexcept;
    std::atomic<std::int64_t>& cost_of(page_kind kind) noexcept { return costs_[static_cast<std::size_t>(kind)]; }

    /// Holds each kind's cost, in nanoseconds for the bytes of one huge page.
    std::array<std::atomic<std::int64_t>, 2> costs_{0, untried};
    std::atomic<std::int64_t> until_trial_{before_first_trial.count()};
};

} // namespace millrace::detail
