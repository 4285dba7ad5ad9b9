#pragma once

#include <millrace/runtime/detail/tracing.hpp>

#include <array>
#include <atomic>
#include <chrono>

namespace millrace::detail {

enum class phase : std::uint8_t { plan, read, decode, scan, stitch, convert };
inline constexpr std::array<const char*, 6> phase_names{"plan", "read", "decode", "scan", "stitch", "convert"};

/// Totals that the lanes add to and any thread may read.
struct flow_meter {
    std::array<std::atomic<std::int64_t>, 6> nanoseconds{};

    [[nodiscard]] std::chrono::nanoseconds time_in(phase step) const noexcept {
        return std::chrono::nanoseconds{nanoseconds[static_cast<std::size_t>(step)].load(std::memory_order_relaxed)};
    }
};

/// Times the steps of one lane. Without a meter or a trace it does nothing.
class stopwatch {
public:
    explicit stopwatch(flow_meter* meter) noexcept : meter_{meter} {}

    void restart() noexcept {
        if (meter_ != nullptr) since_ = std::chrono::steady_clock::now();
    }

    void lap(phase step, std::size_t bytes) noexcept {
        trace_stage(phase_names[static_cast<std::size_t>(step)], bytes);
        if (meter_ == nullptr) return;
        const auto began = since_;
        restart();
        meter_->nanoseconds[static_cast<std::size_t>(step)].fetch_add(std::chrono::nanoseconds{since_ - began}.count(),
                                                                      std::memory_order_relaxed);
    }

private:
    flow_meter* meter_;
    std::chrono::steady_clock::time_point since_;
};

} // namespace millrace::detail
